import type { Context } from '../context';
import { UNCOUNT } from '../lua';
import { tagKeyOfDigest } from '../own-keys';
import { inRounds } from '../rounds';
import { asList, asNothing, Script } from '../transport/call';
import { forEachSlot } from './by-slot';
import { type LostStamp, removeStamped } from './removal';
import { STAMP_LENGTH, type Stamped, splitDigests, stampAt } from './wrapper';

/** Makes a round of about 250 stamps. */
export const CHARACTERS_PER_TAG = 1024;

/** What checking a value's stamps costs. */
export const charactersToCheck = (key: string, { stamps }: Stamped): number =>
  (stamps.length / STAMP_LENGTH) * (key.length + CHARACTERS_PER_TAG);

/** KEYS: tags. ARGV: for each a key and its stamp. Gives the positions of those that are not there, from 0. */
const FIND_LOST = new Script(`#!lua flags=no-writes${UNCOUNT}
local lost = {}
for index, tagKey in ipairs(KEYS) do
  local field = redis.call('HGET', tagKey, ARGV[2 * index - 1])
  local isThere = field
  if not field then
    isThere = redis.call('EXISTS', tagKey) == 1
    uncount(isThere)
  end
  uncount(isThere)
  if not field or string.sub(field, 1, ${STAMP_LENGTH}) ~= ARGV[2 * index] then lost[#lost + 1] = index - 1 end
end
return lost`);

interface Check {
  readonly key: string;
  readonly header: Stamped;
  readonly wasHit: boolean;
  resolve(isCurrent: boolean): void;
  reject(error: unknown): void;
}

/**
 * Asks the primaries whether values still have their stamps, and removes those that do not. The values of one reply are
 * checked together.
 */
export class StampChecks {
  private gathered: Check[] = [];

  constructor(private readonly context: () => Context) {}

  /** `wasHit` says that the backend has counted the value as one. */
  isCurrent(key: string, header: Stamped, wasHit: boolean): Promise<boolean> {
    if (this.gathered.length === 0) queueMicrotask(() => void this.checkGathered());
    return new Promise((resolve, reject) => this.gathered.push({ key, header, wasHit, resolve, reject }));
  }

  private async checkGathered(): Promise<void> {
    const checks = this.gathered;
    this.gathered = [];
    for (const round of inRounds(checks, ({ key, header }) => charactersToCheck(key, header))) await this.check(round);
  }

  private async check(checks: readonly Check[]): Promise<void> {
    const context = this.context();
    const lost = new Map<Check, LostStamp>();
    const lose = (check: Check, stamp: string) => lost.set(check, { key: check.key, stamp, wasHit: check.wasHit });
    const lookups = checks.flatMap((check) =>
      splitDigests(check.header.digests).map((digest, index) => ({
        check,
        tagKey: tagKeyOfDigest(digest),
        stamp: stampAt(check.header.stamps, index),
      })),
    );
    const look = async (group: typeof lookups): Promise<void> => {
      const tagKeys = group.map(({ tagKey }) => tagKey);
      const args = group.flatMap(({ check, stamp }) => [check.key, stamp]);
      try {
        const positions = await context.router.onPrimary(
          tagKeys[0],
          [FIND_LOST, group.length, ...tagKeys, ...args],
          asList,
        );
        for (const position of positions as number[]) lose(group[position].check, group[position].stamp);
      } catch (error) {
        // A node that is down fails only the values with a tag on it.
        for (const { check } of group) check.reject(error);
      }
    };
    await forEachSlot(context.router, lookups, ({ tagKey }) => tagKey, look);
    // One that stays is a miss all the same, and the next read tries again.
    if (lost.size > 0) await removeStamped(context, [...lost.values()]).catch(asNothing);
    for (const check of checks) check.resolve(!lost.has(check));
  }
}
