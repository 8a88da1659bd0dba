import type { ContainerType } from '@ebbcache/commands';
import type { MemoryAccount } from '../memory/account';
import { type StepBudget, WORK } from '../step-budget';
import type { ByteTable } from '../table/byte-table';
import { type HashSeed, Probe } from '../table/probe';
import { ChainedMembers } from './chained-members';
import { LargeContainer } from './large-container';
import { SortedMembers } from './sorted-members';
import { UndoLog } from './undo-log';

/** A key refers to its large container by the id, as this many decimal digits. */
export const REFERENCE_BYTES = 10;

const MAX_ID = 2 ** 30;
const MEMBERS_PER_STEP = 32;

/** One namespace's large containers. Dropping one is O(1): its members are freed later, a few at a time. */
export class LargeContainers {
  readonly probe: Probe;
  /** The dropped ones too, whose ids stay taken until their members are gone. */
  readonly byId = new Map<number, LargeContainer>();
  readonly dropped: LargeContainer[] = [];
  /** What freeing all that is dropped will give back for certain. */
  droppedBlockBytes = 0;
  /** The containers that have trimmed or cut members to free. */
  readonly keysOfTrimmed = new Map<LargeContainer, string>();
  readonly undoLog = new UndoLog();
  readonly chained: ChainedMembers;
  private readonly sorted: SortedMembers;
  private nextId = 0;

  constructor(
    account: MemoryAccount,
    seed: HashSeed,
    private readonly budget: StepBudget,
  ) {
    this.probe = new Probe(seed);
    this.chained = new ChainedMembers(account, this.probe, this.byId);
    this.sorted = new SortedMembers(account, this.probe, this.byId);
  }

  get tables(): ByteTable[] {
    return [this.chained.table, this.sorted.table];
  }

  /** What all members cost beside their blocks. */
  get overheadBytes(): number {
    return [this.chained, this.sorted].reduce((sum, { table, overheadBytes }) => sum + table.count * overheadBytes, 0);
  }

  /** An empty container, which can make a forecast at once and take members after `register`. */
  draft(type: ContainerType): LargeContainer {
    do this.nextId = (this.nextId + 1) % MAX_ID;
    while (this.byId.has(this.nextId));
    return new LargeContainer(this.nextId, type, type === 'ZSET' ? this.sorted : this.chained, this.undoLog);
  }

  /** Returns the reference for its key to hold. */
  register(container: LargeContainer): string {
    this.byId.set(container.id, container);
    return String(container.id).padStart(REFERENCE_BYTES, '0');
  }

  byReference(reference: string): LargeContainer {
    return this.byId.get(Number(reference)) as LargeContainer;
  }

  /** Whether a key still holds it. */
  isLive(container: LargeContainer): boolean {
    return !container.isDropped && this.byId.get(container.id) === container;
  }

  drop(container: LargeContainer): void {
    container.isDropped = true;
    this.keysOfTrimmed.delete(container);
    this.dropped.push(container);
    this.droppedBlockBytes += container.blockBytes;
  }

  /** Frees a few dropped members. False if there were none. */
  freeDroppedStep(): boolean {
    const container = this.dropped.at(-1);
    if (!container) return false;
    this.budget.spend(MEMBERS_PER_STEP * WORK.member);
    this.droppedBlockBytes -= container.blockBytes;
    for (let freed = 0; freed < MEMBERS_PER_STEP && container.storedCount > 0; freed++) container.removeAny();
    this.droppedBlockBytes += container.blockBytes;
    if (container.storedCount === 0) {
      this.dropped.pop();
      this.byId.delete(container.id);
    }
    return true;
  }

  /**
   * A write frees as many members as it is about to add and, as far as its step allows, as many bytes. So dropped
   * members cannot pile up faster than they go.
   */
  freeDroppedFor(addedMembers: number, addedBytes: number): void {
    const targetBytes = this.droppedBlockBytes - addedBytes;
    let steps = addedMembers / MEMBERS_PER_STEP;
    while ((steps-- > 0 || (this.droppedBlockBytes > targetBytes && !this.budget.isSpent)) && this.freeDroppedStep());
  }

  clear(): void {
    for (const table of this.tables) table.clear();
    this.byId.clear();
    this.keysOfTrimmed.clear();
    this.undoLog.clear();
    this.chained.bookmarks.clear();
    this.dropped.length = 0;
    this.droppedBlockBytes = 0;
  }
}
