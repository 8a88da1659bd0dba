import {
  type ArgsOf,
  ArgumentCheck,
  badInput,
  COMMANDS,
  type CommandName,
  type ContainerType,
  INTERNAL_CALLER,
  type ResultOf,
  runToEnd,
  type Sliced,
  type StoredMember,
  settle,
  type Text,
  WHOLE_RANGE,
} from '@ebbcache/commands';
import { addingMembers, batchesOf, type Command, notCopied, settingDeadline, settingString } from './key-writes';
import type { Namespace } from './namespace';

const KEYS_PER_PAGE = 500;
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
  const page = yield* run(from, 'keys', { pattern: '*', first: KEYS_PER_PAGE, after: cursor });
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
    const info = yield* run(from, 'inspect', { key });
    if (!info) return false;
    const { type, expiresAtMs: expiresAt, costMs } = info;
    if (type === 'STRING') {
      const value = yield* run(from, 'get', { key });
      if (value === null) return false;
      return (yield* checked(to, settingString(key, value, expiresAt, { costMs }))) === true;
    }
    const members = yield* readMembers(from, key, type);
    yield* checked(to, { name: 'del', args: { keys: [key] } });
    for (const batch of batchesOf(members)) {
      yield* checked(to, addingMembers(key, type, batch));
      // After each write, or the target's defaultTtl could end the key half way, and later ones would make a part of it.
      yield* checked(to, settingDeadline(key, expiresAt));
      yield;
    }
    return true;
  } catch (error) {
    throw notCopied(key, error);
  }
}

/** As they were at one instant. */
function* readMembers(from: Namespace, key: string, type: ContainerType): Sliced<Iterable<StoredMember | Text>> {
  if (type === 'HASH') return yield* run(from, 'hgetall', { key });
  if (type === 'SET') return yield* run(from, 'smembers', { key });
  if (type === 'LIST') return yield* run(from, 'lrange', { key, ...WHOLE_RANGE });
  return yield* run(from, 'zrange', { key, ...WHOLE_RANGE, rev: false });
}

/** The target may have a lower maxEntrySize. What was stored has passed every other check. */
function checked(to: Namespace, { name, args }: Command): Sliced<unknown> {
  const rules = { settings: to.settings, maxCharacters: Number.POSITIVE_INFINITY };
  new ArgumentCheck(COMMANDS[name], rules, args).checkSingles();
  return run(to, name, args);
}

function run<Name extends CommandName>(on: Namespace, name: Name, args: ArgsOf<Name>): Sliced<ResultOf<Name>> {
  return settle(on.traffic.execute(name, args, INTERNAL_CALLER));
}
