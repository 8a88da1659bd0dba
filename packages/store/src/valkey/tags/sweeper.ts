import { ALL_KEYS } from '@ebbcache/commands';
import type { Context } from '../context';
import { TAG_PREFIX } from '../own-keys';
import { asList, asNothing, asTexts, NO_ACCESS, Script } from '../transport/call';
import { forEachSlot } from './by-slot';
import { type IndexEntry, stampOf, walkIndexes } from './tag-index';
import { HEADERS } from './wrapper';

/** Work is counted in entries that are checked. At this pace those that are dead stay fewer than the keys. */
const WORK_PER_NEW_ENTRY = 3;
const WORK_PER_SCANNED_KEY = 0.25;
const KEYS_PER_SCAN = 128;
/** Past this, tagged writes wait for the sweep. */
const MAX_OWED_WORK = 4000;
const MIN_OWED_WORK = 250;
const IDLE_WORK_PER_SECOND = 250;
/** So an idle sweep goes on at full speed while most of what it finds is dead. */
const IDLE_WORK_PER_REMOVAL = 2;

/** ARGV: a stamp for each key, and whether it may read values. Gives the positions of the keys that lack theirs. */
const FIND_DEAD = new Script(
  `#!lua flags=no-writes${HEADERS}
local dead = {}
local function isDead(key, stamp)
  if ARGV[#ARGV] == '1' then return not hasStamp(readHeader(key), stamp) end
  local isThere = redis.call('EXISTS', key) == 1
  uncount(isThere)
  return not isThere
end
for index, key in ipairs(KEYS) do
  if isDead(key, ARGV[index]) then dead[#dead + 1] = index - 1 end
end
return dead`,
  NO_ACCESS,
);

/** KEYS: tags. ARGV: for each a key and its field, which a write would have changed. */
const REMOVE_ENTRIES = new Script(
  `#!lua flags=allow-oom${HEADERS}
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

interface Step {
  readonly work: number;
  readonly removedCount: number;
}

/**
 * Removes the entries of keys that have gone or lost the tag, and so the tags that have no key left. It goes round the
 * whole database. Each new entry pays for a part of the way, so dead ones cannot outgrow the rest at any rate of writes.
 * It rests until this process has met a tag.
 */
export class IndexSweeper {
  isInUse = false;
  private owedWork = 0;
  private idleWork = 0;
  private lastTickMs = Number.NEGATIVE_INFINITY;
  private steps: AsyncGenerator<Step, never> | undefined;
  private runningStep: Promise<void> | undefined;

  constructor(private readonly context: () => Context) {}

  noteUse(): void {
    this.isInUse = true;
  }

  noteEntries(count: number): void {
    this.owedWork += count * WORK_PER_NEW_ENTRY;
    this.goOn();
  }

  /** Call at least once a second. */
  tick(): void {
    const nowMs = this.context().host.runtime.monotonicMs();
    if (!this.isInUse || nowMs - this.lastTickMs < 500) return;
    this.lastTickMs = nowMs;
    this.idleWork = IDLE_WORK_PER_SECOND;
    this.goOn();
  }

  async caughtUp(): Promise<void> {
    this.noteUse();
    while (this.owedWork > MAX_OWED_WORK) await this.runningStep;
  }

  private goOn(): void {
    if (this.owedWork >= MIN_OWED_WORK || this.idleWork > 0) this.runningStep ??= this.step();
  }

  private async step(): Promise<void> {
    try {
      this.steps ??= this.sweepForEver();
      const { work, removedCount } = (await this.steps.next()).value;
      this.owedWork = Math.max(0, this.owedWork - work);
      this.idleWork = Math.min(MAX_OWED_WORK, Math.max(0, this.idleWork - work + removedCount * IDLE_WORK_PER_REMOVAL));
    } catch {
      // The backend is in trouble, which the commands and the status report. Writes must not wait for it here.
      [this.steps, this.owedWork, this.idleWork] = [undefined, 0, 0];
    }
    this.runningStep = undefined;
    this.goOn();
  }

  private async *sweepForEver(): AsyncGenerator<Step, never> {
    const { deployment, router } = this.context();
    for (;;) {
      for (const { primary } of deployment.wholeShards()) {
        let cursor = '0';
        do {
          const words = ['SCAN', cursor, 'MATCH', `${TAG_PREFIX}[0-9a-z]*`, 'COUNT', KEYS_PER_SCAN] as const;
          const [next, found] = await primary.ask(words, asList);
          cursor = String(next);
          yield { work: KEYS_PER_SCAN * WORK_PER_SCANNED_KEY, removedCount: 0 };
          const walk = walkIndexes(router, asTexts(found), { removes: false, prefixes: ALL_KEYS });
          for await (const { seenCount, entries } of walk) {
            yield { work: seenCount, removedCount: await this.removeDead(entries) };
          }
        } while (cursor !== '0');
      }
    }
  }

  private async removeDead(entries: readonly IndexEntry[]): Promise<number> {
    const { router } = this.context();
    const dead: IndexEntry[] = [];
    const find = async (group: IndexEntry[]): Promise<void> => {
      const keys = group.map(({ key }) => key);
      const route = router.toPrimary(keys[0]);
      // Where a look is an access, only writes pay for one.
      const mayRead = route.node?.connection?.hasNoTouch || this.owedWork >= MIN_OWED_WORK;
      const words = [FIND_DEAD, keys.length, ...keys, ...group.map(stampOf), Number(mayRead)] as const;
      for (const position of await router.call(route, words, asList)) dead.push(group[position as number]);
    };
    await forEachSlot(router, entries, ({ key }) => key, find);
    const remove = (group: IndexEntry[]): Promise<void> => {
      const tagKeys = group.map(({ tagKey }) => tagKey);
      const args = group.flatMap(({ key, field }) => [key, field]);
      return router.onPrimary(tagKeys[0], [REMOVE_ENTRIES, group.length, ...tagKeys, ...args], asNothing);
    };
    await forEachSlot(router, dead, ({ tagKey }) => tagKey, remove);
    return dead.length;
  }
}
