import type { Implementations } from '@ebbcache/commands';
import type { Context } from '../context';
import { BOUNDED_READ, UNCOUNTED_LENGTH } from '../lua';
import { addMembers, removeRange } from '../member-writes';
import { asName } from '../reads/member-pages';
import { readMembers } from '../reads/members';
import { TAKING, take } from '../reads/taking';
import { readValue } from '../reads/values';
import { asNumber, Script } from '../transport/call';

type Command = Implementations<Context>;

/** ARGV: LPOP or RPOP, and the item's index. */
const POP = new Script(`${TAKING}${UNCOUNTED_LENGTH}
if uncountedLength('LLEN', KEYS[1]) == 0 then return nil end
local item = redis.call('LINDEX', KEYS[1], ARGV[2])
uncount(true)
return refusalOf(item) or redis.call(ARGV[1], KEYS[1])`);

/** ARGV: the index. */
const GET_ITEM = new Script(`${BOUNDED_READ}
local item = redis.call('LINDEX', KEYS[1], ARGV[1])
if not item or #item <= allowance then return item end
uncount(true)
return #item`);

const push =
  (add: string): Command['lpush'] =>
  (context, args) => {
    const words = args.values.map((value) => [value]);
    return addMembers(context, args, { count: 'LLEN', add }, words);
  };

const pop =
  (command: string, index: number): Command['lpop'] =>
  (context, { key }, caller) =>
    take(context, { key }, [POP, 1, key, command, index], caller);

export const LISTS = {
  llen: ({ router }, { key }) => router.read(key, ['LLEN', key], asNumber),
  lrange: (context, args, caller) => readMembers(context, { ...args, type: 'LIST' }, asName, caller),
  lpush: push('LPUSH'),
  rpush: push('RPUSH'),
  lpop: pop('LPOP', 0),
  rpop: pop('RPOP', -1),
  lindex: (context, { key, index }, caller) => readValue(context, key, [GET_ITEM, 1, key, index], caller),
  lrem: (context, { key, value, count }) => removeRange(context, key, 'LREM', [count ?? 0, value]),
  ltrim: (context, { key, start, stop }) => removeRange(context, key, 'LTRIM', [start, stop]).then(() => true as const),
} satisfies Partial<Command>;
