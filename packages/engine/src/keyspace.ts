import { Activity } from './activity';
import { decayed, INITIAL_FREQUENCY, incremented } from './frequency';
import type { MemoryAccount } from './memory/account';
import { blockBytesFor } from './memory/size-class';
import type { KeyspaceObserver, RemovalCause } from './observer';
import type { Random } from './random';
import type { EngineSettings } from './settings';
import { ByteTable, FIRST_FREE_WORD } from './table/byte-table';
import { INDEX_BYTES_PER_KEY, NO_SLOT } from './table/hash-index';
import type { Probe } from './table/probe';
import { SLOT_SET_BYTES_PER_KEY, SlotSet } from './table/slot-set';
import { assertName } from './text';
import type { Timeline } from './time';

const STAMP = FIRST_FREE_WORD;
const DEADLINE = FIRST_FREE_WORD + 2;
const RECORD_WORDS = FIRST_FREE_WORD + 4;

/** The deadline of a key with no expiry. */
export const NEVER = Number.POSITIVE_INFINITY;
/** Charged whether or not the key has an expiry, so that giving it one needs no memory. */
export const KEY_OVERHEAD_BYTES = RECORD_WORDS * 4 + INDEX_BYTES_PER_KEY + SLOT_SET_BYTES_PER_KEY;

/** What a key with this value adds to usedMemory. */
export function entryCostBytes(keyBytes: number, valueBytes: number): number {
  return KEY_OVERHEAD_BYTES + blockBytesFor(keyBytes + valueBytes);
}

/** One namespace's keys, with the deadline, recency, frequency and cost of each. It decides nothing about who goes. */
export class Keyspace {
  readonly table: ByteTable;
  /** The keys that have an expiry. */
  readonly volatile: SlotSet;
  readonly activity = new Activity();
  usedBytes = 0;
  volatileBytes = 0;
  /** No key has a deadline before this, so until then there is no point in looking for expired keys. */
  deadlineFloorMs = NEVER;
  observer: KeyspaceObserver | undefined;

  constructor(
    public settings: EngineSettings,
    readonly time: Timeline,
    readonly random: Random,
    readonly account: MemoryAccount,
    /** Holds the key of the latest `find`. */
    readonly probe: Probe,
  ) {
    this.table = new ByteTable(RECORD_WORDS, account);
    this.volatile = new SlotSet(account);
  }

  /** Reads the clock. A command does so once, so that it sees one instant. */
  advanceTime(): void {
    this.time.advance();
    this.activity.advance(this.time.elapsedMs);
  }

  /** The slot of a live key, or NO_SLOT. An expired key is removed on the way. */
  find(key: string): number {
    assertName(key, 'key');
    const slot = this.table.index.find(this.probe.load(key));
    return slot === NO_SLOT || this.removeIfExpired(slot) ? NO_SLOT : slot;
  }

  /** As `find`, and counts a hit or a miss. */
  findForRead(key: string): number {
    const slot = this.find(key);
    if (slot === NO_SLOT) this.activity.counters.misses++;
    else this.activity.counters.hits++;
    this.observer?.read(key, slot);
    return slot;
  }

  costOf(slot: number): number {
    return KEY_OVERHEAD_BYTES + this.table.blockBytesOf(slot);
  }

  deadlineOf(slot: number): number {
    return this.table.records.getFloat(slot, DEADLINE);
  }

  expiresAtMsOf(slot: number): number | null {
    const deadlineMs = this.deadlineOf(slot);
    return deadlineMs === NEVER ? null : deadlineMs;
  }

  isExpired(slot: number): boolean {
    return this.time.nowMs > this.deadlineOf(slot);
  }

  get mayHoldExpiredKeys(): boolean {
    return this.time.nowMs > this.deadlineFloorMs;
  }

  /** Greater for a key that was accessed later. */
  stampOf(slot: number): number {
    return this.table.records.getFloat(slot, STAMP);
  }

  idleMsOf(slot: number): number {
    return this.time.idleMsSince(this.stampOf(slot));
  }

  frequencyOf(slot: number): number {
    return decayed(this.table.flagsOf(slot), this.idleMsOf(slot), this.settings.lfuDecayTime);
  }

  /** Counts an access. Both measures are kept under every policy, so that a change of policy loses no history. */
  touch(slot: number): void {
    this.table.setFlags(slot, incremented(this.frequencyOf(slot), this.settings.lfuLogFactor, this.random));
    this.table.records.setFloat(slot, STAMP, this.time.nextStamp());
  }

  /** What the tables would reserve for the probe's key. */
  get tableGrowthBytes(): number {
    return this.table.growthBytesFor(this.probe) + this.volatile.rows.growthBytesAfter(this.table.count);
  }

  /** Stores a value under the probe's key, which is in `slot` or, with NO_SLOT, is new. The caller has made room. */
  write(slot: number, value: string, valueBytes: number, deadlineMs: number): void {
    const target = slot === NO_SLOT ? this.create(valueBytes) : this.resize(slot, valueBytes);
    this.table.writeValue(target, value);
    this.setDeadline(target, deadlineMs);
  }

  setDeadline(slot: number, deadlineMs: number): void {
    this.storeDeadline(slot, deadlineMs);
    this.observer?.written(slot);
  }

  removeIfExpired(slot: number): boolean {
    if (!this.isExpired(slot)) return false;
    this.remove(slot, 'EXPIRED');
    return true;
  }

  /** The one way out for a key. The last slot moves into the hole, so other slots in hand may go stale. */
  remove(slot: number, cause: RemovalCause): void {
    this.observer?.removing(slot, cause);
    if (cause === 'EXPIRED') this.activity.counters.expiredKeys++;
    else if (cause === 'EVICTED') this.activity.counters.evictedKeys++;
    this.storeDeadline(slot, NEVER);
    this.usedBytes -= this.costOf(slot);
    this.table.remove(slot);
    this.volatile.slotRemoved(slot, this.table.count);
  }

  flush(): void {
    this.table.clear();
    this.volatile.clear();
    this.usedBytes = 0;
    this.volatileBytes = 0;
    this.deadlineFloorMs = NEVER;
    this.observer?.flushed();
  }

  private create(valueBytes: number): number {
    // The arena comes last, as it sizes a new page to whatever headroom is left.
    this.volatile.slotCreated(this.table.count);
    const slot = this.table.insert(this.probe, valueBytes);
    this.table.setFlags(slot, INITIAL_FREQUENCY);
    this.table.records.setFloat(slot, STAMP, this.time.nextStamp());
    this.table.records.setFloat(slot, DEADLINE, NEVER);
    this.usedBytes += this.costOf(slot);
    return slot;
  }

  private resize(slot: number, valueBytes: number): number {
    const growthBytes = entryCostBytes(this.probe.length, valueBytes) - this.costOf(slot);
    this.table.resizeValue(slot, this.probe, valueBytes);
    this.usedBytes += growthBytes;
    if (this.deadlineOf(slot) !== NEVER) this.volatileBytes += growthBytes;
    this.touch(slot);
    return slot;
  }

  private storeDeadline(slot: number, deadlineMs: number): void {
    const wasVolatile = this.deadlineOf(slot) !== NEVER;
    this.table.records.setFloat(slot, DEADLINE, deadlineMs);
    if (deadlineMs < this.deadlineFloorMs) this.deadlineFloorMs = deadlineMs;
    if (wasVolatile === (deadlineMs !== NEVER)) return;
    if (wasVolatile) {
      this.volatile.delete(slot);
      this.volatileBytes -= this.costOf(slot);
      if (this.volatile.count === 0) this.deadlineFloorMs = NEVER;
    } else {
      this.volatile.add(slot);
      this.volatileBytes += this.costOf(slot);
    }
  }
}
