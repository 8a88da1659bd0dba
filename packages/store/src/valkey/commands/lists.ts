import { type Implementations, MAX_ESCAPED_BYTES_PER_BYTE } from '@ebbcache/commands';
import type { Context } from '../context';
import { UNCOUNTED_LENGTH, WITHIN_ALLOWANCE } from '../lua';
import { addMembers } from '../member-writes';
import { BoundedReader } from '../reads/bounded-reader';
import { asName } from '../reads/member-pages';
import { readMembers } from '../reads/members';
import { textOf } from '../reads/values';
import { asNumber, Script } from '../transport/call';

type Command = Implementations<Context>;

/** Reserved for every pop, whatever it finds. A longer item takes a second round trip. */
const FIRST_POP_BYTES = 1024;

/** ARGV: LPOP or RPOP, the item's index, and the reply's room. It is `reserveForRemoval`, in the step that removes. */
const POP = new Script(String.raw`#!lua flags=allow-oom${WITHIN_ALLOWANCE}${UNCOUNTED_LENGTH}
if uncountedLength('LLEN', KEYS[1]) == 0 then return nil end
local item = redis.call('LINDEX', KEYS[1], ARGV[2])
uncount(true)
local bytes = #item
if bytes <= allowance and bytes * ${MAX_ESCAPED_BYTES_PER_BYTE} > tonumber(ARGV[3]) then
  local escaped = string.gsub(item, '[^%z\1-\31"\\]+', '')
  bytes = bytes + #escaped * ${MAX_ESCAPED_BYTES_PER_BYTE - 1}
end
if bytes > allowance then return bytes end
return redis.call(ARGV[1], KEYS[1])`);

const push =
  (add: string): Command['lpush'] =>
  (context, { key, values }) => {
    const words = values.map((value) => [value]);
    return addMembers(context, key, { count: 'LLEN', add }, words);
  };

const pop =
  (command: string, index: number): Command['lpop'] =>
  ({ router }, { key }, caller) => {
    const reader = new BoundedReader(router, router.toPrimary(key), caller);
    const roomBytes = Math.min(reader.roomBytes, Number.MAX_SAFE_INTEGER);
    return reader.remove([POP, 1, key, command, index, roomBytes], FIRST_POP_BYTES, (reply) =>
      reply === null ? null : textOf(reply as Buffer),
    );
  };

export const LISTS = {
  llen: ({ router }, { key }) => router.read(key, ['LLEN', key], asNumber),
  lrange: (context, args, caller) => readMembers(context, { ...args, type: 'LIST' }, asName, caller),
  lpush: push('LPUSH'),
  rpush: push('RPUSH'),
  lpop: pop('LPOP', 0),
  rpop: pop('RPOP', -1),
  ltrim: ({ router }, { key, start, stop }) => router.onPrimary(key, ['LTRIM', key, start, stop], () => true as const),
} satisfies Partial<Command>;
