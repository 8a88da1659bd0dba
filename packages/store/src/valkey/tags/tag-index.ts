// A tag is a hash of the keys that have it. Each field holds a random stamp, which the key's value repeats. A value
// counts only while all of its stamps are there, so an evicted hash costs misses and never gives a stale value.
import { tooLarge } from '@ebbcache/commands';
import type { Context } from '../context';
import { UNCOUNT } from '../lua';
import { tagKeyOf } from '../own-keys';
import { keysInRounds } from '../rounds';
import { asList, asNothing, asTexts, NO_ACCESS, type Reply, Script, type Words } from '../transport/call';
import type { Router } from '../transport/router';
import { slotOf, tagOfSlot } from '../transport/slots';
import { forEachSlot } from './by-slot';
import { newStamps, STAMP_LENGTH, stampAt, TIME_DIGITS } from './wrapper';

const FIELDS_PER_SCAN = 32;
const FIELDS_PER_STEP = 250;
/** A step ends with the scan that passes this. */
const BYTES_PER_STEP = 16 * 1024;
const STEPS_AT_ONCE = 8;
/** Each tag's index repeats the key. */
const MAX_REPEATED_KEY_BYTES = 64 * 1024;
/** Put before a field by `invalidate`. Its stamp no longer counts, and the key stays listed until it has been removed. */
const REVOKED = '!';

/** A field is the stamp, the time until which the sweep leaves it alone, and the hash tag of the key's slot. */
export const INDEX_FIELDS = `
local function nowMs()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end
local function isRevoked(field) return string.sub(field, 1, 1) == '${REVOKED}' end
local function partsOf(field)
  if isRevoked(field) then field = string.sub(field, 2) end
  local timeEnd = ${STAMP_LENGTH + TIME_DIGITS}
  return string.sub(field, 1, ${STAMP_LENGTH}), tonumber(string.sub(field, ${STAMP_LENGTH + 1}, timeEnd)) or 0, string.sub(field, timeEnd + 1)
end`;

/** Whether the key starts with one of these of ARGV. */
export const WITHIN_PREFIXES = `
local function isWithin(key, first, last)
  for index = first, last do
    if string.sub(key, 1, #ARGV[index]) == ARGV[index] then return true end
  end
end`;

/** KEYS: tags. ARGV: the key, its slot's hash tag, how long to keep it, and a new stamp for each. Gives the stamps. */
const ENTER = new Script(`#!lua${UNCOUNT}${INDEX_FIELDS}
local key, keptUntilMs, stamps = ARGV[1], nowMs() + ARGV[3], {}
local function fieldOf(stamp, untilMs) return string.format('%s%0${TIME_DIGITS}.0f%s', stamp, untilMs, ARGV[2]) end
for index, tagKey in ipairs(KEYS) do
  stamps[index] = ARGV[3 + index]
  if redis.call('HSETNX', tagKey, key, fieldOf(stamps[index], keptUntilMs)) == 0 then
    local field = redis.call('HGET', tagKey, key)
    uncount(true)
    local stamp, untilMs = partsOf(field)
    if not isRevoked(field) then stamps[index] = stamp end
    redis.call('HSET', tagKey, key, fieldOf(stamps[index], math.max(untilMs, keptUntilMs)))
  end
end
return stamps`);

/**
 * KEYS: tags. ARGV: the cursor in the first, whether to revoke what it gives, and the prefixes of the keys to give. If it
 * revokes none, it gives none that is still kept. Gives the tags done, the cursor, the fields seen, and the entries.
 */
const WALK = new Script(
  `#!lua flags=allow-oom${UNCOUNT}${INDEX_FIELDS}${WITHIN_PREFIXES}
local cursor, revokes, now, room = ARGV[1], ARGV[2] == '1', nowMs(), tonumber(ARGV[#ARGV])
local doneCount, seenCount, entries = 0, 0, {}
while doneCount < #KEYS and seenCount < ${FIELDS_PER_STEP} and room > 0 do
  local tagKey = KEYS[doneCount + 1]
  local page = redis.call('HSCAN', tagKey, cursor, 'COUNT', ${FIELDS_PER_SCAN})
  local fields, isThere = page[2], #page[2] > 0
  if not isThere then
    isThere = redis.call('EXISTS', tagKey) == 1
    uncount(isThere)
  end
  uncount(isThere)
  for at = 1, #fields, 2 do
    local key, field = fields[at], fields[at + 1]
    local _, keptUntilMs = partsOf(field)
    if isWithin(key, 3, #ARGV - 1) and (revokes or keptUntilMs < now) then
      if revokes and not isRevoked(field) then
        field = '${REVOKED}' .. field
        redis.call('HSET', tagKey, key, field)
      end
      entries[#entries + 1], room = {doneCount, key, field}, room - #key - #field
    end
  end
  cursor, seenCount = page[1], seenCount + math.max(1, #fields / 2)
  if cursor == '0' then doneCount = doneCount + 1 end
end
return {doneCount, cursor, seenCount, entries}`,
  NO_ACCESS,
);

/** KEYS: tags. ARGV: for each a key and its field, which a write would have changed. */
const REMOVE_ENTRIES = new Script(
  `#!lua flags=allow-oom${UNCOUNT}
for index, tagKey in ipairs(KEYS) do
  local isThere = redis.call('EXISTS', tagKey) == 1
  uncount(isThere)
  if isThere then
    uncount(true)
    local key = ARGV[2 * index - 1]
    if redis.call('HGET', tagKey, key) == ARGV[2 * index] then redis.call('HDEL', tagKey, key) end
  end
end`,
  NO_ACCESS,
);

export interface IndexEntry {
  readonly tagKey: string;
  readonly key: string;
  readonly field: string;
}

export const stampOf = ({ field }: IndexEntry): string => stampAt(field.replace(REVOKED, ''), 0);

/** The command that makes an entry, for a script in which the value follows at once. */
export function entryWords(tag: string, key: string, stamp: string): Words {
  return ['HSET', tagKeyOf(tag), key, `${stamp}${'0'.repeat(TIME_DIGITS)}${tagOfSlot(slotOf(key))}`];
}

/** Leaves an entry that has been made again since it was read. */
export function removeEntries(router: Router, entries: readonly IndexEntry[]): Promise<void> {
  const remove = (group: IndexEntry[]): Promise<void> => {
    const tagKeys = group.map(({ tagKey }) => tagKey);
    const args = group.flatMap(({ key, field }) => [key, field]);
    return router.onPrimary(tagKeys[0], [REMOVE_ENTRIES, group.length, ...tagKeys, ...args], asNothing);
  };
  return forEachSlot(router, entries, ({ tagKey }) => tagKey, remove);
}

/** Lists the key under its tags, and gives its stamps. The value must follow within `keepMs`, or it may be a miss. */
export async function enterKey(
  { router, tags: { sweeper } }: Context,
  key: string,
  tags: readonly string[],
  keepMs: number,
): Promise<string> {
  if (tags.length === 0) return '';
  if (Buffer.byteLength(key) * tags.length > MAX_REPEATED_KEY_BYTES) {
    throw tooLarge(
      `On this backend, a key's length times the number of its tags is at most ${MAX_REPEATED_KEY_BYTES} bytes.`,
    );
  }
  await sweeper.caughtUp();
  const tagKeys = tags.map(tagKeyOf);
  const stampsByTagKey = new Map<string, string>();
  const enter = async (group: string[]): Promise<void> => {
    const fresh = newStamps(group.length);
    const offered = group.map((_, index) => stampAt(fresh, index));
    const words = [ENTER, group.length, ...group, key, tagOfSlot(slotOf(key)), Math.ceil(keepMs), ...offered] as const;
    const stamps = await router.onPrimary(group[0], words, asTexts);
    for (const [index, stamp] of stamps.entries()) stampsByTagKey.set(group[index], stamp);
    sweeper.noteEntries(stamps.filter((stamp, index) => stamp === offered[index]).length);
  };
  await Promise.all(router.groupBySlot(tagKeys).map(enter));
  return tagKeys.map((tagKey) => stampsByTagKey.get(tagKey)).join('');
}

interface Walk {
  readonly tagKeys: readonly string[];
  readonly cursor: string;
}

/** Gives every entry that is there throughout, in steps of about a millisecond of the backend's time. */
export async function* walkIndexes(
  router: Router,
  tagKeys: readonly string[],
  { revokes, prefixes }: { revokes: boolean; prefixes: readonly string[] },
): AsyncGenerator<{ seenCount: number; entries: IndexEntry[] }> {
  const allowance = { isHeavy: true, bytesGiven: () => BYTES_PER_STEP };
  const step = async ({ tagKeys, cursor }: Walk) => {
    const words = [WALK, tagKeys.length, ...tagKeys, cursor, Number(revokes), ...prefixes] as const;
    const reply = await router.call(router.toPrimary(tagKeys[0]), words, asList, allowance);
    const [doneCount, next, seenCount, found] = reply as [number, Buffer, number, [number, Reply, Reply][]];
    const entries = found.map(([index, key, field]) => ({
      tagKey: tagKeys[index],
      key: String(key),
      field: String(field),
    }));
    return { rest: { tagKeys: tagKeys.slice(doneCount), cursor: String(next) }, seenCount, entries };
  };
  for (const round of keysInRounds(tagKeys)) {
    const walks: Walk[] = router.groupBySlot(round).map((group) => ({ tagKeys: group, cursor: '0' }));
    while (walks.length > 0) {
      const steps = await Promise.all(walks.splice(0, STEPS_AT_ONCE).map(step));
      walks.push(...steps.map(({ rest }) => rest).filter(({ tagKeys }) => tagKeys.length > 0));
      yield {
        seenCount: steps.reduce((sum, { seenCount }) => sum + seenCount, 0),
        entries: steps.flatMap(({ entries }) => entries),
      };
    }
  }
}
