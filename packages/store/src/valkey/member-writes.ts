import { ATOMIC_LIMITS, assertMembersWithin, type Lifespan, tooLarge } from '@ebbcache/commands';
import { type Context, writeSpanMs } from './context';
import { IS_MISSING, RANGE_WITHIN, UNCOUNT, UNCOUNTED_LENGTH, WORDS_PER_CALL } from './lua';
import { leaseKeyOf } from './own-keys';
import { type Argument, asNumber, Script } from './transport/call';

/** The commands of a hash, a set or a sorted set. */
export interface ContainerCommands {
  readonly count: string;
  readonly add: string;
  readonly remove: string;
}

/**
 * KEYS: the key and its lease. ARGV: the command, a new key's span in ms or 0, the most items of a list, the conditions
 * with spaces between them, and then the members' words. For a list that would be too long, it gives that length negated.
 */
const ADD_MEMBERS = new Script(`#!lua${UNCOUNT}${UNCOUNTED_LENGTH}${IS_MISSING}
local key, command, conditions, total = KEYS[1], ARGV[1], ARGV[4], 0
local isPush = command == 'LPUSH' or command == 'RPUSH'
if isPush then
  local length = uncountedLength('LLEN', key) + #ARGV - 4
  if length > tonumber(ARGV[3]) then return -length end
end
local takesSpan = ARGV[2] ~= '0' and isMissing(key)
if command ~= 'HSET' or conditions == '' then
  for first = 5, #ARGV, ${WORDS_PER_CALL} do
    local words = {}
    for condition in string.gmatch(conditions, '%u+') do words[#words + 1] = condition end
    for index = first, math.min(first + ${WORDS_PER_CALL - 1}, #ARGV) do words[#words + 1] = ARGV[index] end
    local count = redis.call(command, key, unpack(words))
    total = isPush and count or total + count
  end
elseif conditions == 'NX' then
  for index = 5, #ARGV, 2 do total = total + redis.call('HSETNX', key, ARGV[index], ARGV[index + 1]) end
elseif uncountedLength('HLEN', key) > 0 then
  for index = 5, #ARGV, 2 do
    if redis.call('HEXISTS', key, ARGV[index]) == 1 then redis.call('HSET', key, ARGV[index], ARGV[index + 1]) end
    uncount(true)
  end
end
-- XX makes no key, so a lease on a missing one goes on.
if string.find(conditions, 'XX') then return total end
if takesSpan then redis.call('PEXPIRE', key, ARGV[2]) end
redis.call('DEL', KEYS[2])
return total`);

/** ARGV: the command and its two arguments. */
const REMOVE_RANGE = new Script(`#!lua flags=allow-oom${UNCOUNT}${UNCOUNTED_LENGTH}${RANGE_WITHIN}
local key, command = KEYS[1], ARGV[1]
local function touchedCount()
  local length = uncountedLength(string.sub(command, 1, 1) == 'L' and 'LLEN' or 'ZCARD', key)
  if length == 0 or (command == 'LREM' and ARGV[2] == '0') then return length end
  if command == 'LREM' then
    uncount(true)
    local last = redis.call('LPOS', key, ARGV[3], 'RANK', ARGV[2], 'MAXLEN', ${ATOMIC_LIMITS.touchedMembers})
    return not last and length or (tonumber(ARGV[2]) > 0 and last + 1 or length - last)
  end
  if command == 'ZREMRANGEBYSCORE' then
    uncount(true)
    return redis.call('ZCOUNT', key, ARGV[2], ARGV[3])
  end
  local _, count = rangeWithin(length, tonumber(ARGV[2]), tonumber(ARGV[3]))
  return command == 'LTRIM' and length - math.max(0, count) or math.max(0, count)
end
if ARGV.atomic then ARGV.atomic.touch(touchedCount()) end
return redis.call(command, key, ARGV[2], ARGV[3])`);

/** Each member is the words that the command takes for it. With none, it gives what the command would. */
export async function addMembers(
  context: Context,
  args: Lifespan & { readonly key: string },
  commands: Pick<ContainerCommands, 'count' | 'add'>,
  members: readonly (readonly Argument[])[],
  conditions: Iterable<string> = [],
): Promise<number> {
  const { router, claims, settings } = context;
  const { maxEntrySize } = settings;
  const { key } = args;
  const spanMs = writeSpanMs(context, args);
  if (members.length === 0) {
    const length = await router.read(key, [commands.count, key], asNumber);
    return commands.count === 'LLEN' ? length : 0;
  }
  assertMembersFit(context, members);
  const words: [Script, ...Argument[]] = [ADD_MEMBERS, 2, key, leaseKeyOf(key), commands.add, spanMs, maxEntrySize];
  words.push([...conditions].join(' '));
  for (const member of members) words.push(...member);
  const count = await router.onPrimary(key, words, asNumber);
  if (count < 0) {
    throw tooLarge(
      `The list would have ${-count} items, of a byte or more each; maxEntrySize is ${maxEntrySize} bytes.`,
    );
  }
  claims.wake(key);
  return count;
}

/** It needs the key, and a key that exists has no lease to end. */
export function removeMembers(
  { router }: Context,
  key: string,
  commands: ContainerCommands,
  names: readonly string[],
): Promise<number> {
  // Counting refuses a key of another type.
  if (names.length === 0) return router.read(key, [commands.count, key], () => 0);
  return router.onPrimary(key, [commands.remove, key, ...names], asNumber);
}

/** As `removeMembers`, for a command whose work depends on what is stored. */
export function removeRange(
  { router }: Context,
  key: string,
  command: 'LREM' | 'LTRIM' | 'ZREMRANGEBYRANK' | 'ZREMRANGEBYSCORE',
  words: readonly [Argument, Argument],
): Promise<number> {
  return router.onPrimary(key, [REMOVE_RANGE, 1, key, command, ...words], asNumber);
}

/** The backend keeps no count of a container's text, so the limit holds for what one write brings. */
export function assertMembersFit({ settings }: Context, members: readonly (readonly Argument[])[]): void {
  assertMembersWithin(settings.maxEntrySize, members);
}
