import { CacheError, countOutOfRange, type Entry, notAnInteger, type ReplyMeter } from '@ebbcache/commands';
import { assertSetOptions, measureValue, type SetOptions } from '@ebbcache/engine';
import type { EntryInput } from '../../store';
import { tagsUnsupported, unsupported } from '../errors';
import { type Argument, asBoolean, asList, asTextOrNull } from '../transport/call';
import { type Context, writeSpanMs } from './context';
import { assertKey, leaseKeyOf, leaseMember } from './lease-keys';
import { ENTRY, INCREMENT, NOT_AN_INTEGER, OUT_OF_RANGE, SET } from './scripts';

/** The reply's size is checked between rounds, so that a request cannot pull a whole data set into memory. */
const KEYS_PER_ROUND = 256;

export async function entry({ router }: Context, key: string): Promise<Entry> {
  assertKey(key);
  const [value, deadlineMs] = await router.read(key, [ENTRY, 1, key], asList);
  return {
    value: asTextOrNull(value),
    expiresAtMs: typeof deadlineMs === 'number' && deadlineMs >= 0 ? deadlineMs : null,
  };
}

export async function getMany(
  { router }: Context,
  keys: readonly string[],
  meter?: ReplyMeter,
): Promise<(string | null)[]> {
  for (const key of keys) assertKey(key);
  const found = new Map<string, string | null>();
  const values: (string | null)[] = [];
  for (let start = 0; start < keys.length; start += KEYS_PER_ROUND) {
    const round = keys.slice(start, start + KEYS_PER_ROUND);
    const groups = router.groupBySlot(new Set(round.filter((key) => !found.has(key))));
    await Promise.all(
      groups.map(async (group) => {
        const replies = await router.read(group[0], ['MGET', ...group], asList);
        for (const [index, key] of group.entries()) found.set(key, asTextOrNull(replies[index]));
      }),
    );
    for (const key of round) {
      const value = found.get(key) ?? null;
      meter?.charge(value);
      values.push(value);
    }
  }
  return values;
}

export async function set(context: Context, key: string, value: string, options: SetOptions): Promise<boolean> {
  assertSetOptions(options);
  measureValue(value, context.settings.maxEntrySize);
  const expiry = expiryWords(context, options);
  if (options.tags?.length) throw tagsUnsupported();
  if (options.refreshAfter != null)
    throw unsupported('refreshAfter', 'its values are plain, with no room for a second deadline');
  assertKey(key);
  const conditions = [
    options.keepTtl ? 'keep' : '',
    options.ifValue == null ? '' : `=${options.ifValue}`,
    options.lease == null ? '' : leaseMember(options.lease),
  ];
  const isStored = await context.router.onPrimary(
    key,
    [SET, 2, key, leaseKeyOf(key), value, options.when ?? '', ...expiry, ...conditions],
    asBoolean,
  );
  if (isStored) context.wakeWaiters(key);
  return isStored;
}

export function setMany(context: Context, entries: readonly EntryInput[]): Promise<(boolean | CacheError)[]> {
  const latestByKey = new Map<string, Promise<boolean | CacheError>>();
  const outcomes = entries.map((entry) => {
    const write = () => set(context, entry.key, entry.value, entry).catch(asOutcome);
    // A redirection could reorder two writes of one key, so the second waits. It shares the first one's outage, as
    // it could otherwise be overtaken by a write that is still on its way.
    const outcome = latestByKey.get(entry.key)?.then((earlier) => (isOutage(earlier) ? earlier : write())) ?? write();
    latestByKey.set(entry.key, outcome);
    return outcome;
  });
  return Promise.all(outcomes);
}

export async function incr(context: Context, key: string, by: number, ttl?: number | null): Promise<number> {
  const spanMs = writeSpanMs(context, { ttl });
  assertKey(key);
  if (!Number.isSafeInteger(by)) throw countOutOfRange();
  const reply = await context.router.onPrimary(key, [INCREMENT, 2, key, leaseKeyOf(key), by, spanMs], (reply) => reply);
  if (reply === NOT_AN_INTEGER) throw notAnInteger();
  if (reply === OUT_OF_RANGE) throw countOutOfRange();
  context.wakeWaiters(key);
  return Number(String(reply));
}

function expiryWords(context: Context, options: SetOptions): [unit: string, amount: Argument] {
  const spanMs = writeSpanMs(context, options);
  // SET refuses a deadline below 1, and any in the past has the same effect.
  if (options.expiresAt != null) return ['PXAT', Math.max(1, options.expiresAt)];
  return spanMs === 0 || options.persist ? ['', ''] : ['PX', spanMs];
}

function asOutcome(error: unknown): CacheError {
  if (error instanceof CacheError) return error;
  throw error;
}

function isOutage(outcome: boolean | CacheError): boolean {
  return outcome instanceof CacheError && outcome.code === 'BACKEND_UNAVAILABLE';
}
