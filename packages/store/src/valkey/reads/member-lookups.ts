import type { Context } from '../context';
import { UNCOUNT, WORDS_PER_CALL } from '../lua';
import { type Allowance, asList, type Decode, Script } from '../transport/call';
import { MAX_LIGHT_BYTES } from './bounded-reader';

/** A score at its longest, with its framing. */
const BYTES_PER_ANSWER = 32;

/** ARGV: the commands that count and look up, the members, and the allowance. Gives {} for a missing key. */
const LOOK_UP = new Script(`#!lua flags=no-writes${UNCOUNT}
local answers, last = {}, #ARGV - 1
if redis.call(ARGV[1], KEYS[1]) == 0 then return answers end
for first = 3, last, ${WORDS_PER_CALL} do
  local some = redis.call(ARGV[2], KEYS[1], unpack(ARGV, first, math.min(first + ${WORDS_PER_CALL - 1}, last)))
  uncount(true)
  for index = 1, #some do answers[#answers + 1] = some[index] end
end
return answers`);

/** One short answer for each member. Many of them make a long reply, which takes its place in the window. */
export function lookUpMembers<T>(
  { router }: Context,
  { key, members }: { readonly key: string; readonly members: readonly string[] },
  commands: readonly [count: string, lookUp: string],
  decode: Decode<T>,
): Promise<T[]> {
  const bytes = members.length * BYTES_PER_ANSWER;
  const allowance: Allowance = { isHeavy: bytes > MAX_LIGHT_BYTES, bytesGiven: () => bytes };
  const decodeEach: Decode<T[]> = (reply) => members.map((_, index) => decode(asList(reply)[index] ?? null));
  return router.call(router.toReader(key), [LOOK_UP, 1, key, ...commands, ...members], decodeEach, allowance);
}
