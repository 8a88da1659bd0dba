import { type Implementations, WHOLE_RANGE } from '@ebbcache/commands';
import type { Context } from '../context';
import { BOUNDED_READ } from '../lua';
import { addMembers, removeMembers } from '../member-writes';
import { asField } from '../reads/member-pages';
import { readMembers } from '../reads/members';
import { readValue } from '../reads/values';
import { asNumber, Script } from '../transport/call';

const HASH = { count: 'HLEN', add: 'HSET', remove: 'HDEL' };

/** ARGV: the field. */
const GET_FIELD = new Script(`${BOUNDED_READ}
local bytes = redis.call('HSTRLEN', KEYS[1], ARGV[1])
if bytes > 0 then
  uncount(true)
  return bytes > allowance and bytes or redis.call('HGET', KEYS[1], ARGV[1])
end
local isThere = redis.call('EXISTS', KEYS[1]) == 1
uncount(isThere)
if not isThere then return nil end
uncount(true)
return redis.call('HGET', KEYS[1], ARGV[1])`);

export const HASHES = {
  hlen: ({ router }, { key }) => router.read(key, ['HLEN', key], asNumber),
  hget: (context, { key, field }, caller) => readValue(context, key, [GET_FIELD, 1, key, field], caller),
  hgetall: (context, { key }, caller) => readMembers(context, { key, type: 'HASH', ...WHOLE_RANGE }, asField, caller),
  hset(context, { key, fields }) {
    const members = fields.map(({ field, value }) => [field, value]);
    return addMembers(context, key, HASH, members);
  },
  hdel: (context, { key, fields }) => removeMembers(context, key, HASH, fields),
} satisfies Partial<Implementations<Context>>;
