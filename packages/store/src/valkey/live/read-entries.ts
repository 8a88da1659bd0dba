import { createHash } from 'node:crypto';
import type { Caller, Entry } from '@ebbcache/commands';
import type { Context } from '../context';
import { BOUNDED_READ, LENGTH_OVER } from '../lua';
import { BoundedReader } from '../reads/bounded-reader';
import { openValue } from '../tags/checked-values';
import { charactersToCheck } from '../tags/stamp-checks';
import { HEADERS, headerOf } from '../tags/wrapper';
import { asList, asTexts, NO_ACCESS, type Reply, Script } from '../transport/call';
import type { Router } from '../transport/router';

const BYTES_PER_READ = 4 * 1024 * 1024;
const DIGESTED_BYTES_PER_CALL = 256 * 1024;

/** A string's value and its deadline or -1, or else false. It counts no hit or miss. */
const LOOK = `
local function look(key)
  local value = redis.pcall('GET', key)
  uncount(value)
  if type(value) ~= 'string' then return false, -1 end
  return value, redis.call('PEXPIRETIME', key)
end`;

/** Gives each key's stored value and deadline, or its length if it does not fit. */
const SOME_ENTRIES = new Script(
  `${BOUNDED_READ}${LENGTH_OVER}${LOOK}
local entries, room = {}, allowance
for index, key in ipairs(KEYS) do
  entries[index] = lengthOver(key, room) or {look(key)}
  if type(entries[index]) == 'table' then room = room - #(entries[index][1] or '') end
end
return entries`,
  NO_ACCESS,
);

const ONE_ENTRY = new Script(
  `${BOUNDED_READ}${LENGTH_OVER}${LOOK}
return lengthOver(KEYS[1], allowance) or {look(KEYS[1])}`,
  NO_ACCESS,
);

/** Gives `fingerprintOf` for as many of the keys as it can digest in a short time, from the first. */
const FINGERPRINTS = new Script(
  `#!lua flags=no-writes${HEADERS}${LOOK}
local prints, bytes = {}, 0
for index, key in ipairs(KEYS) do
  local value, deadline = look(key)
  prints[index] = value and redis.sha1hex((unwrap(value))) .. string.format('%.0f', deadline) or ''
  bytes = bytes + #(value or '')
  if bytes >= ${DIGESTED_BYTES_PER_CALL} then break end
end
return prints`,
  NO_ACCESS,
);

export interface StoredEntry {
  readonly entry: Entry;
  /** What checking its stamps costs. 0 if it has none. */
  readonly stampCharacters: number;
}

/** From the primaries, as a replica may not yet have the change that was told. It stops early once it has a few MiB. */
export async function readEntries(context: Context, keys: readonly string[], caller: Caller): Promise<StoredEntry[]> {
  const { router, valueSizes } = context;
  const readerOf = (key: string) => new BoundedReader(router, router.toPrimary(key), caller);
  const entryOf = async (key: string, reply: Reply): Promise<StoredEntry> => {
    const [stored, deadlineMs] = reply as [Buffer | null, number];
    const header = stored ? headerOf(stored) : undefined;
    const value = await openValue(context, key, stored, false);
    const entry = { key, value, expiresAtMs: value === null || deadlineMs < 0 ? null : deadlineMs };
    return { entry, stampCharacters: value !== null && header ? charactersToCheck(key, header) : 0 };
  };
  const entriesOrLengths = new Map<string, StoredEntry | number>();
  const readGroup = async (group: string[]): Promise<void> => {
    const words = [SOME_ENTRIES, group.length, ...group] as const;
    const replies = await readerOf(group[0]).read(words, valueSizes.offerFor(group.length), asList);
    const found = await Promise.all(
      replies.map((reply, index) => (typeof reply === 'number' ? reply : entryOf(group[index], reply))),
    );
    for (const [index, key] of group.entries()) entriesOrLengths.set(key, found[index]);
  };
  await Promise.all(router.groupBySlot(keys).map(readGroup));

  const readLong = async (key: string, length: number): Promise<StoredEntry> =>
    readerOf(key).read([ONE_ENTRY, 1, key], valueSizes.offerFor(1), (reply) => entryOf(key, reply), length);
  const entries: (StoredEntry | Promise<StoredEntry>)[] = [];
  for (let bytes = 0; entries.length < keys.length && bytes < BYTES_PER_READ; ) {
    const key = keys[entries.length];
    const found = entriesOrLengths.get(key) as StoredEntry | number;
    entries.push(typeof found === 'number' ? readLong(key, found) : found);
    bytes += typeof found === 'number' ? found : (found.entry.value?.length ?? 0);
  }
  return Promise.all(entries);
}

/** Differs whenever the value or the deadline does. */
export function fingerprintOf({ value, expiresAtMs }: Entry): string {
  return value === null ? '' : `${createHash('sha1').update(value).digest('hex')}${expiresAtMs ?? -1}`;
}

/** For keys of one slot. No value leaves the backend. */
export async function readFingerprints(router: Router, keys: readonly string[]): Promise<string[]> {
  const prints: string[] = [];
  while (prints.length < keys.length) {
    const left = keys.slice(prints.length);
    prints.push(...(await router.onPrimary(left[0], [FINGERPRINTS, left.length, ...left], asTexts)));
  }
  return prints;
}
