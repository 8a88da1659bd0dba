import { type ArgsOf, badInput, type Implementations, type Text, valueWouldBeTooLarge } from '@ebbcache/commands';
import { MAX_FLOAT_BYTES } from '@ebbcache/engine';
import { type Context, writeSpanMs } from '../context';
import { IS_MISSING, UNCOUNTED_LENGTH } from '../lua';
import { assertMembersFit } from '../member-writes';
import { leaseKeyOf } from '../own-keys';
import { CHECKED, withCheckedStamps } from '../tags/checked-values';
import { EMPTY_HEADER } from '../tags/wrapper';
import { type Argument, asNumber, type Reply, Script } from '../transport/call';

/** KEYS: the key and its lease. ARGV: a new key's span in ms or 0, the bytes, their offset or '', the most bytes, and an empty header. */
const WRITE_AT = new Script(`#!lua${CHECKED}${UNCOUNTED_LENGTH}
local key, added, offset = KEYS[1], ARGV[2], tonumber(ARGV[3])
local header, isThere = readHeader(key)
assertChecked(header)
local start = header and header.bytes or 0
local length = isThere and uncountedLength('STRLEN', key) - start or 0
if offset and added == '' then return length end
length = math.max(length, (offset or length) + #added)
if length > tonumber(ARGV[4]) then return -length end
if offset then redis.call('SETRANGE', key, start + offset, added) else redis.call('APPEND', key, added) end
-- A plain value must not come to pass for a wrapped one.
if not header and readHeader(key) then
  uncount(true)
  redis.call('SET', key, ARGV[5] .. redis.call('GET', key), 'KEEPTTL')
end
if not isThere and ARGV[1] ~= '0' then redis.call('PEXPIRE', key, ARGV[1]) end
redis.call('DEL', KEYS[2])
return length`);

/** KEYS: the key and its lease. ARGV: a new key's span in ms or 0, the step, and for a hash the field. Gives {refusal} for a bad float. */
const ADD_FLOAT = new Script(`#!lua${IS_MISSING}${CHECKED}
local key, step, field = KEYS[1], ARGV[2], ARGV[3]
local takesSpan = ARGV[1] ~= '0' and isMissing(key)
local header = not field and readHeader(key)
assertChecked(header)
local sum
if header then
  -- The lease, which this write ends, lends its key for the backend's own arithmetic.
  uncount(true)
  local head = redis.call('GETRANGE', key, 0, header.bytes + ${MAX_FLOAT_BYTES})
  redis.call('SET', KEYS[2], string.sub(head, header.bytes + 1))
  sum = redis.pcall('INCRBYFLOAT', KEYS[2], step)
  redis.call('DEL', KEYS[2])
  if type(sum) == 'string' then redis.call('SET', key, string.sub(head, 1, header.bytes) .. sum, 'KEEPTTL') end
elseif field then sum = redis.pcall('HINCRBYFLOAT', key, field, step)
else sum = redis.pcall('INCRBYFLOAT', key, step) end
if type(sum) == 'table' then
  local refusal = string.match(sum.err, '^ERR (.* float)$') or string.match(sum.err, '^ERR (.* Infinity)$')
  return refusal and {refusal} or sum
end
if takesSpan then redis.call('PEXPIRE', key, ARGV[1]) end
redis.call('DEL', KEYS[2])
return sum`);

export const STRING_EDITS = {
  append: writeAt,
  setrange: writeAt,

  incrbyfloat: (context, { key, by }) => edit(context, ADD_FLOAT, key, [by], asSum),

  hincrbyfloat(context, { key, field, by }) {
    assertMembersFit(context, [[field]]);
    return edit(context, ADD_FLOAT, key, [by, field], asSum);
  },
} satisfies Partial<Implementations<Context>>;

function writeAt(context: Context, args: ArgsOf<'append'> & { readonly offset?: number }): Promise<number> {
  const { maxEntrySize } = context.settings;
  return edit(context, WRITE_AT, args.key, [args.value, args.offset ?? '', maxEntrySize, EMPTY_HEADER], (reply) => {
    const length = asNumber(reply);
    if (length < 0) throw valueWouldBeTooLarge(-length, maxEntrySize);
    return length;
  });
}

async function edit<T>(
  context: Context,
  script: Script,
  key: string,
  words: readonly Argument[],
  decode: (reply: Reply) => T,
): Promise<T> {
  const spanMs = writeSpanMs(context, {});
  const result = await withCheckedStamps(context, [key], (vouched) =>
    context.router.onPrimary(key, [script, 2, key, leaseKeyOf(key), vouched, spanMs, ...words], decode),
  );
  context.claims.wake(key);
  return result;
}

function asSum(reply: Reply): Text {
  if (Array.isArray(reply)) throw badInput(String(reply[0]));
  return String(reply);
}
