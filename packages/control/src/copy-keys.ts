import {
  type ArgsOf,
  ArgumentCheck,
  badInput,
  CacheError,
  COMMANDS,
  type CommandName,
  type ContainerType,
  INTERNAL_CALLER,
  PEEK_BYTES,
  type ResultOf,
  runToEnd,
  type Sliced,
  type StoredMember,
  settle,
  type Text,
  WHOLE_RANGE,
} from '@ebbcache/commands';
import type { Store } from '@ebbcache/store';
import { quote } from './names';
import type { Namespace } from './namespace';

const KEYS_PER_PAGE = 500;
const MEMBERS_PER_WRITE = 1000;
/** A backend queues only so much for one node. */
const BYTES_AT_ONCE = 4 * 1024 * 1024;

export interface CopyProgress {
  copiedKeys: number;
  /** Of those, how many had tags or a refreshAfter, which are left behind. */
  annotatedKeys: number;
  cursor: string;
  hasMore: boolean;
}

/** Copies one page of an embedded namespace's keys, with their deadlines. A key of the same name is replaced. */
export function* copyKeys(from: Namespace, to: Namespace, cursor?: string | null): Sliced<CopyProgress> {
  if (from.backend !== null)
    throw badInput(`Keys are copied from an embedded namespace, and "${from.name}" is not one.`);
  if (from === to) throw badInput('Keys cannot be copied to the namespace that they are in.');
  const page = yield* run(from.store, 'keys', { pattern: '*', first: KEYS_PER_PAGE, after: cursor });
  const outcomes: boolean[] = [];
  for (let start = 0, end = 0; start < page.keys.length; start = end) {
    for (let bytes = 0; end < page.keys.length && bytes < BYTES_AT_ONCE; end++) bytes += page.keys[end].bytes;
    const copies = page.keys.slice(start, end).map(({ key }) => copyKey(from, to, key));
    // The last of a group may be of any size, and so is copied in slices. The others are small, and go together.
    const last = copies.pop() as Sliced<boolean>;
    outcomes.push(...((yield Promise.all(copies.map(async (copy) => runToEnd(copy)))) as boolean[]), yield* last);
  }
  const copied = page.keys.filter((_, index) => outcomes[index]);
  return {
    copiedKeys: copied.length,
    annotatedKeys: copied.filter(({ tags, refreshAtMs }) => tags.length > 0 || refreshAtMs !== null).length,
    cursor: page.cursor,
    hasMore: page.hasMore,
  };
}

/** False if the key has gone meanwhile. */
function* copyKey(from: Namespace, to: Namespace, key: string): Sliced<boolean> {
  try {
    const info = yield* run(from.store, 'inspect', { key });
    if (!info) return false;
    const { type, expiresAtMs: expiresAt } = info;
    if (type === 'STRING') {
      const value = yield* run(from.store, 'get', { key });
      if (value === null) return false;
      return yield* checked(to, 'set', { key, value, ...(expiresAt === null ? { persist: true } : { expiresAt }) });
    }
    const members = yield* readMembers(from.store, key, type);
    yield* checked(to, 'del', { keys: [key] });
    for (const batch of batchesOf(members)) {
      yield* addMembers(to, key, type, batch);
      // After each write, or the target's defaultTtl could end the key half way, and later ones would make a part of it.
      yield* expiresAt === null ? checked(to, 'persist', { key }) : checked(to, 'expire', { key, expiresAt });
      yield;
    }
    return true;
  } catch (error) {
    if (!(error instanceof CacheError)) throw error;
    throw new CacheError(error.code, `The key ${quote(key)} was not copied. ${error.message}`);
  }
}

/** As they were at one instant. */
function* readMembers(store: Store, key: string, type: ContainerType): Sliced<Iterable<StoredMember | Text>> {
  if (type === 'HASH') return yield* run(store, 'hgetall', { key });
  if (type === 'SET') return yield* run(store, 'smembers', { key });
  if (type === 'LIST') return yield* run(store, 'lrange', { key, ...WHOLE_RANGE });
  return yield* run(store, 'zrange', { key, ...WHOLE_RANGE, rev: false });
}

function* batchesOf(members: Iterable<StoredMember | Text>): Iterable<StoredMember[]> {
  let batch: StoredMember[] = [];
  let length = 0;
  for (const member of members) {
    const [name, payload] = Array.isArray(member) ? member : [member, ''];
    length += name.length + (payload.length ?? 0);
    if (batch.push([name, payload]) < MEMBERS_PER_WRITE && length < PEEK_BYTES) continue;
    yield batch;
    batch = [];
    length = 0;
  }
  if (batch.length > 0) yield batch;
}

function addMembers(to: Namespace, key: string, type: ContainerType, batch: StoredMember[]): Sliced<number> {
  const names = batch.map(([name]) => String(name));
  if (type === 'LIST') return checked(to, 'rpush', { key, values: names });
  if (type === 'SET') return checked(to, 'sadd', { key, members: names });
  if (type === 'HASH') {
    return checked(to, 'hset', { key, fields: names.map((field, n) => ({ field, value: String(batch[n][1]) })) });
  }
  return checked(to, 'zadd', { key, members: names.map((member, n) => ({ member, score: batch[n][1] as number })) });
}

/** The target may have a lower maxEntrySize. What was stored has passed every other check. */
function checked<Name extends CommandName>(to: Namespace, name: Name, args: ArgsOf<Name>): Sliced<ResultOf<Name>> {
  const rules = { settings: to.settings, maxCharacters: Number.POSITIVE_INFINITY };
  new ArgumentCheck(COMMANDS[name], rules, args).checkSingles();
  return run(to.store, name, args);
}

function run<Name extends CommandName>(store: Store, name: Name, args: ArgsOf<Name>): Sliced<ResultOf<Name>> {
  return settle(store.execute(name, args, INTERNAL_CALLER));
}
