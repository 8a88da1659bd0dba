import {
  type ArgsOf,
  CacheError,
  type Caller,
  type Claim,
  isWithin,
  type Outcome,
  type Prefixes,
  type Sliced,
  tooLarge,
} from '@ebbcache/commands';
import type { AtomicAllowance } from '../atomic-allowance';
import type { Keyspace } from '../keyspace';
import { leaseCostBytes } from '../leases/leases';
import { WORK } from '../step-budget';
import { NO_SLOT } from '../table/hash-index';
import { distinctTags } from '../tags/annotations';
import type { CommandContext, SomeCommands } from './context';
import { readString } from './strings';

/** Leases live on the JavaScript heap, which is far smaller than `maxmemory` may be. */
const MAX_LEASE_BYTES = 32 * 1024 * 1024;
/** Beyond an ordinary step, so that about 500 keys with one tag each go at once. */
const FIRST_INVALIDATION_STEP_WORK = 4500;

export const REFILL_COMMANDS = {
  /** One look, whatever `waitMs` is: the engine has no timers. */
  claim: (context, args, caller) => claim(context, args, caller, false),

  release({ keyspace: { leases } }, { key, lease }) {
    if (leases.find(key)?.id !== lease) return false;
    leases.end(key);
    return true;
  },

  *invalidate({ keyspace }, { tags }, { prefixes }) {
    if (keyspace.atomic) countTagged(keyspace, tags, keyspace.atomic);
    keyspace.budget.allow(FIRST_INVALIDATION_STEP_WORK);
    const progress = { removedCount: 0, hasYielded: false };
    for (const tag of new Set(tags)) {
      keyspace.budget.spend(WORK.member * prefixes.length + tag.length * WORK.perRemovedKeyByte);
      yield* keyspace.leases.invalidate(tag, prefixes);
      // Every open cursor slows each removal, and the second step may wait in a queue. So the first leaves none open.
      const isDone = yield* removeTagged(keyspace, tag, prefixes, progress);
      if (!keyspace.budget.isSpent) continue;
      progress.hasYielded = true;
      yield;
      if (!isDone) yield* removeTagged(keyspace, tag, prefixes, progress);
    }
    return progress.removedCount;
  },
} satisfies SomeCommands;

/** A repeat counts no second hit or miss. */
export function claim(
  context: CommandContext,
  args: ArgsOf<'claim'>,
  caller: Caller,
  isRepeat: boolean,
): Outcome<Claim> {
  const { keyspace, evictor } = context;
  const slot = isRepeat ? keyspace.find(args.key) : keyspace.findForRead(args.key);
  const value = slot === NO_SLOT ? null : readString(keyspace, slot, caller);
  const isFresh = value !== null && keyspace.time.nowMs < (keyspace.refreshAtMsOf(slot) ?? Number.POSITIVE_INFINITY);
  if (isFresh) return { value, lease: null };
  return evictor.withRoom((isRetry) => {
    if (isRetry) return claim(context, args, caller, true);
    try {
      return { value, lease: keyspace.leases.find(args.key) ? null : grantLease(context, slot, args, caller) };
    } catch (error) {
      // With no room for a lease, the old value is still worth having.
      if (value !== null && error instanceof CacheError) return { value, lease: null };
      throw error;
    }
  });
}

function grantLease(
  { keyspace, evictor }: CommandContext,
  slot: number,
  args: ArgsOf<'claim'>,
  caller: Caller,
): string {
  const { leases } = keyspace;
  const tags = distinctTags(args.tags);
  const costBytes = leaseCostBytes(args.key, tags);
  while (leases.usedBytes + costBytes > MAX_LEASE_BYTES) {
    if (!leases.reclaimSome())
      throw tooLarge(`A namespace's live leases take at most ${MAX_LEASE_BYTES} bytes (32 MiB).`);
  }
  const releaseHold = caller.hold(costBytes);
  try {
    evictor.makeRoomBeside(slot, costBytes);
  } catch (error) {
    releaseHold();
    throw error;
  }
  return leases.grant(args.key, args.leaseMs, tags, releaseHold).id;
}

/** Before any key goes, so that too many refuse the command whole. */
function countTagged(
  { annotationsIfAny: annotations }: Keyspace,
  tags: readonly string[],
  atomic: AtomicAllowance,
): void {
  if (!annotations) return;
  const slots = new Set<number>();
  for (const tag of new Set(tags)) {
    const cursor = annotations.links.openCursor(tag);
    try {
      for (; cursor.link !== NO_SLOT; annotations.links.advance(cursor)) {
        const slot = annotations.keySlotOf(cursor.link);
        if (!slots.has(slot)) atomic.touch(1);
        slots.add(slot);
      }
    } finally {
      annotations.links.closeCursor(cursor);
    }
  }
}

/** False if it gave up rather than be the first to yield. Only live keys are counted. */
function* removeTagged(
  keyspace: Keyspace,
  tag: string,
  prefixes: Prefixes,
  progress: { removedCount: number; hasYielded: boolean },
): Sliced<boolean> {
  const { annotationsIfAny: annotations, budget, table } = keyspace;
  if (!annotations) return true;
  const cursor = annotations.links.openCursor(tag);
  try {
    while (cursor.link !== NO_SLOT) {
      if (budget.isSpent) {
        if (!progress.hasYielded) return false;
        yield;
        continue;
      }
      const slot = annotations.keySlotOf(cursor.link);
      annotations.links.advance(cursor);
      budget.spend(WORK.member + table.keyBytesOf(slot) * WORK.perRemovedKeyByte);
      if (keyspace.removeIfExpired(slot) || !isWithin(prefixes, table.keyOf(slot))) continue;
      keyspace.remove(slot, 'INVALIDATED');
      progress.removedCount++;
    }
    return true;
  } finally {
    annotations.links.closeCursor(cursor);
  }
}
