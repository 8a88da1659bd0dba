import { ALL_KEYS } from '@ebbcache/commands';
import type { Context } from '../context';
import { DIGEST_LENGTH, leaseKeyOf, STAMP_MEMBER_PREFIX, TAG_PREFIX } from '../own-keys';
import { asList, asTexts, NO_ACCESS, Script } from '../transport/call';
import { forEachSlot } from './by-slot';
import { countTags } from './count-tags';
import { type IndexEntry, removeEntries, stampOf, walkIndexes } from './tag-index';
import { HEADERS } from './wrapper';

/** Work is counted in entries that are checked. At this pace those that are dead stay fewer than the keys. */
const WORK_PER_NEW_ENTRY = 3;
const WORK_PER_SCANNED_KEY = 0.25;
const KEYS_PER_SCAN = 128;
/** Past this, tagged writes wait for the sweep. */
const MAX_OWED_WORK = 4000;
const MIN_OWED_WORK = 250;
const IDLE_WORK_PER_TICK = 250;
const MIN_TICK_MS = 500;
const LOOK_FOR_TAGS_EVERY_MS = 30_000;
/** So an idle sweep goes on at full speed while most of what it finds is dead. */
const IDLE_WORK_PER_REMOVAL = 2;

/**
 * KEYS: pairs of a key and its lease. ARGV: a stamp for each pair, and whether it may read values. Gives the positions of
 * the pairs in which neither has its stamp.
 */
const FIND_DEAD = new Script(
  `#!lua flags=no-writes${HEADERS}
local function exists(key)
  local isThere = redis.call('EXISTS', key) == 1
  uncount(isThere)
  return isThere
end
local function isAlive(key, lease, stamp)
  if ARGV[#ARGV] == '1' and hasStamp(readHeader(key), stamp) or ARGV[#ARGV] ~= '1' and exists(key) then return true end
  if not exists(lease) then return false end
  uncount(true)
  return redis.call('SISMEMBER', lease, '${STAMP_MEMBER_PREFIX}' .. stamp) == 1
end
local dead = {}
for index = 1, #KEYS / 2 do
  if not isAlive(KEYS[2 * index - 1], KEYS[2 * index], ARGV[index]) then dead[#dead + 1] = index - 1 end
end
return dead`,
  NO_ACCESS,
);

interface Step {
  readonly work: number;
  readonly removedCount: number;
}

/**
 * Removes the entries of keys that have gone or lost the tag, and so the tags that have no key left. It goes round the
 * whole database. Each new entry pays for a part of the way, so dead ones cannot outgrow the rest at any rate of writes.
 * It rests until this process has met a tag, or found one in a sample of the keys.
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
    if (nowMs - this.lastTickMs < (this.isInUse ? MIN_TICK_MS : LOOK_FOR_TAGS_EVERY_MS)) return;
    this.lastTickMs = nowMs;
    if (!this.isInUse) return void countTags(this.context()).then((count) => count > 0 && this.noteUse());
    this.idleWork = IDLE_WORK_PER_TICK;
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
          const words = [
            'SCAN',
            cursor,
            'MATCH',
            `${TAG_PREFIX}${'?'.repeat(DIGEST_LENGTH)}}`,
            'COUNT',
            KEYS_PER_SCAN,
          ] as const;
          const [next, found] = await primary.ask(words, asList);
          cursor = String(next);
          yield { work: KEYS_PER_SCAN * WORK_PER_SCANNED_KEY, removedCount: 0 };
          const walk = walkIndexes(router, asTexts(found), { revokes: false, prefixes: ALL_KEYS });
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
      const keys = group.flatMap(({ key }) => [key, leaseKeyOf(key)]);
      const route = router.toPrimary(keys[0]);
      // Where a look is an access, only writes pay for one.
      const mayRead = route.node?.connection?.hasNoTouch || this.owedWork >= MIN_OWED_WORK;
      const words = [FIND_DEAD, keys.length, ...keys, ...group.map(stampOf), Number(mayRead)] as const;
      for (const position of await router.call(route, words, asList)) dead.push(group[position as number]);
    };
    await forEachSlot(router, entries, ({ key }) => key, find);
    await removeEntries(router, dead);
    return dead.length;
  }
}
