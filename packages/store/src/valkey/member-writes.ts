import { tooLarge } from '@ebbcache/commands';
import { type Context, writeSpanMs } from './context';
import { leaseKeyOf } from './lease-keys';
import { UNCOUNT, UNCOUNTED_LENGTH } from './lua';
import { type Argument, asNumber, Script } from './transport/call';

/** The commands of a hash, a set or a sorted set. */
export interface ContainerCommands {
  readonly count: string;
  readonly add: string;
  readonly remove: string;
}

/**
 * KEYS: the key and its lease. ARGV: the command, a new key's span in ms or 0, the most items of a list, and then the
 * command's arguments, which unpack takes in parts. For a list that would be too long, it gives that length negated.
 */
const ADD_MEMBERS = new Script(`#!lua${UNCOUNT}${UNCOUNTED_LENGTH}
local command, total = ARGV[1], 0
local isPush = command == 'LPUSH' or command == 'RPUSH'
if isPush then
  local length = uncountedLength('LLEN', KEYS[1]) + #ARGV - 3
  if length > tonumber(ARGV[3]) then return -length end
end
-- Renaming a key to itself changes nothing, and fails if it is missing.
local takesSpan = ARGV[2] ~= '0' and type(redis.pcall('RENAMENX', KEYS[1], KEYS[1])) == 'table'
for first = 4, #ARGV, 2000 do
  local count = redis.call(command, KEYS[1], unpack(ARGV, first, math.min(first + 1999, #ARGV)))
  total = isPush and count or total + count
end
if takesSpan then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
redis.call('DEL', KEYS[2])
return total`);

/** Each member is the words that the command takes for it. With none, it gives what the command would. */
export async function addMembers(
  context: Context,
  key: string,
  commands: Pick<ContainerCommands, 'count' | 'add'>,
  members: readonly (readonly Argument[])[],
): Promise<number> {
  const { router, claims, settings } = context;
  const { maxEntrySize } = settings;
  if (members.length === 0) {
    const length = await router.read(key, [commands.count, key], asNumber);
    return commands.count === 'LLEN' ? length : 0;
  }
  // The backend keeps no count of a container's text, so the limit holds for what one write brings.
  const bytes = members.reduce((sum, words) => sum + Math.max(1, textBytesOf(words)), 0);
  if (bytes > maxEntrySize)
    throw tooLarge(`The members would take ${bytes} bytes; maxEntrySize is ${maxEntrySize} bytes.`);
  const spanMs = writeSpanMs(context, {});
  const words: [Script, ...Argument[]] = [ADD_MEMBERS, 2, key, leaseKeyOf(key), commands.add, spanMs, maxEntrySize];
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

function textBytesOf(words: readonly Argument[]): number {
  return words.reduce<number>((sum, word) => sum + (typeof word === 'string' ? Buffer.byteLength(word) : 0), 0);
}
