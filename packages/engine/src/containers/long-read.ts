import {
  Batches,
  CacheError,
  type Caller,
  type Cancel,
  type ReplyMeter,
  type Sliced,
  type StoredMember,
} from '@ebbcache/commands';
import { type StepBudget, WORK } from '../step-budget';
import type { LargeContainer } from './large-container';
import type { LargeContainers } from './large-containers';
import type { MemberCursor, RawName } from './member-table';
import { MAX_UNDO_BYTES, type Undo, type UndoReader, undoBytesOf } from './undo-log';

const MAX_ATTEMPTS = 4;
const MEMBERS_PER_BATCH = 1000;
const BYTES_PER_BATCH = 128 * 1024;
const WORK_PER_UNDO = 0.5;

/** Thrown by a read that can no longer give its container as it was. No Error, as it needs no stack. */
export class BrokenRead {}

/** Starts a read again when it breaks, a few times. */
export function* withRestarts<T>(attempt: () => Sliced<T>): Sliced<T> {
  for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
    try {
      return yield* attempt();
    } catch (error) {
      if (!(error instanceof BrokenRead)) throw error;
    }
  }
  throw new CacheError(
    'RATE_LIMITED',
    `The key was replaced or rewritten faster than it could be read, ${MAX_ATTEMPTS} times. Read a part of it, or try again.`,
  );
}

/** Reserves only what goes past the most so far, so that members which are gathered again count once. */
export class RestartableMeter implements ReplyMeter {
  private gatheredBytes = 0;
  private reservedBytes = 0;

  constructor(private readonly reply: ReplyMeter) {}

  get roomBytes(): number {
    return this.reply.roomBytes + this.reservedBytes - this.gatheredBytes;
  }

  reserve(bytes: number): void {
    this.gatheredBytes += bytes;
    if (this.gatheredBytes <= this.reservedBytes) return;
    this.reply.reserve(this.gatheredBytes - this.reservedBytes);
    this.reservedBytes = this.gatheredBytes;
  }

  release(): void {
    this.reply.release();
    this.gatheredBytes = 0;
    this.reservedBytes = 0;
  }

  restart(): void {
    this.gatheredBytes = 0;
  }
}

/**
 * A read that takes many steps, and still gives a container as it was when the read began. Writers are not held up:
 * they leave what they overwrite in the undo log. After each pause the read catches up with the log, and keeps the
 * first entry for each name in `before`. So a member that is not in there is still as it was.
 *
 * It costs O(members + changes meanwhile). It breaks if the container is dropped, or if the changes pass a cap.
 */
export class LongRead {
  readonly before = new Map<RawName, Undo['payload']>();
  private readonly reader: UndoReader;
  private readonly holds: Cancel[] = [];
  private heldBytes = 0;
  private batches = new Batches<StoredMember>();
  private batch: StoredMember[] = [];
  private batchBytes = 0;

  constructor(
    readonly container: LargeContainer,
    private readonly large: LargeContainers,
    readonly budget: StepBudget,
    private readonly meter: RestartableMeter,
    private readonly caller: Caller,
  ) {
    this.reader = large.undoLog.open(container.id);
  }

  /** Gathers the member as it is now. */
  addAt(slot: number): void {
    const bytes = this.container.memberBytesAt(slot);
    this.meter.reserve(bytes);
    this.push(this.container.storedAt(slot), bytes);
  }

  add(member: StoredMember): void {
    const [name, payload] = member;
    const bytes = Buffer.byteLength(name) + (typeof payload === 'number' ? 0 : Buffer.byteLength(payload));
    this.meter.reserve(bytes);
    this.push(member, bytes);
  }

  /** Hands over what was gathered, and starts from nothing. */
  takeMembers(): Batches<StoredMember> {
    this.endBatch();
    const { batches } = this;
    this.batches = new Batches();
    this.meter.restart();
    return batches;
  }

  /** Lets other commands run. `keeps` is shown the first change to each name, and says whether `before` needs it. */
  *pause(cursor: MemberCursor | undefined, keeps: (undo: Undo) => boolean): Sliced<void> {
    const { undoLog } = this.large;
    cursor?.pause();
    // What waits for the next step should be off the heap.
    this.endBatch();
    do {
      yield;
      if (!undoLog.has(this.reader) || !this.large.isLive(this.container)) throw new BrokenRead();
    } while (!this.catchUp(keeps));
    cursor?.resume();
  }

  /** Once the container has been walked, later changes are of no interest. */
  stopWatching(): void {
    this.large.undoLog.close(this.reader);
  }

  close(): void {
    this.stopWatching();
    for (const release of this.holds) release();
  }

  /** False if the step was spent first. */
  private catchUp(keeps: (undo: Undo) => boolean): boolean {
    const { undoLog } = this.large;
    let addedBytes = 0;
    let undo = undoLog.next(this.reader);
    if (!undo) return true;
    for (; undo; undo = undoLog.next(this.reader)) {
      const isOwn = undo.containerId === this.container.id;
      this.budget.spend(isOwn ? WORK_PER_UNDO + undo.name.length * WORK.perWrittenByte : WORK.hop);
      if (isOwn && !this.before.has(undo.name) && keeps(undo)) {
        this.before.set(undo.name, undo.payload);
        addedBytes += undoBytesOf(undo);
      }
      if (this.budget.isSpent) break;
    }
    undoLog.forgetSeen();
    this.heldBytes += addedBytes;
    if (this.heldBytes > MAX_UNDO_BYTES) throw new BrokenRead();
    if (addedBytes > 0) this.holds.push(this.caller.hold(addedBytes));
    return !undo;
  }

  private push(member: StoredMember, bytes: number): void {
    this.budget.spend(WORK.member + bytes * WORK.perGatheredByte);
    this.batchBytes += bytes;
    if (this.batch.push(member) >= MEMBERS_PER_BATCH || this.batchBytes >= BYTES_PER_BATCH) this.endBatch();
  }

  private endBatch(): void {
    this.batches.add(this.batch);
    this.batch = [];
    this.batchBytes = 0;
  }
}
