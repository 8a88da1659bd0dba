import { CacheError } from '@ebbcache/commands';
import { EXPIRY_MODES } from '../expiry/modes';
import { entryCostBytes, KEY_OVERHEAD_BYTES, type Keyspace } from '../keyspace';
import { blockBytesFor } from '../memory/size-class';
import { NO_SLOT } from '../table/hash-index';
import { POLICIES } from './policies';
import { type EvictionPolicy, isCandidate } from './policy';

const OOM = "OOM command not allowed when used memory > 'maxmemory'";
/** Looking for expired keys costs more than an eviction, so a step does it once for this many. */
const EVICTIONS_PER_STEP = 16;

/** What an annotation or the members of a large container need, beside the key's own block. */
export interface ExtraDemand {
  /** What all of them add to usedMemory after the write. */
  costBytes: number;
  /** The most that the write may have to reserve for them. */
  reserveBytes: number;
}

const NO_EXTRA: ExtraDemand = { costBytes: 0, reserveBytes: 0 };

/** Keeps a keyspace within its `maxmemory` and the server's ceiling: by expired keys first, then by the policy. */
export class Evictor {
  private policy: EvictionPolicy;
  /** The key being written, which must stay. NO_SLOT if it is new. */
  private ownSlot = NO_SLOT;
  private payloadBytes = 0;
  private extra = NO_EXTRA;
  private headroomBeforeBytes = 0;

  constructor(private readonly keyspace: Keyspace) {
    this.policy = POLICIES[keyspace.settings.policy]();
  }

  /** Follows a change of the settings. */
  reconfigure(): void {
    this.policy = POLICIES[this.keyspace.settings.policy]();
    if (this.keyspace.settings.policy !== 'ALLKEYS_ADAPTIVE') this.keyspace.dropTracker();
  }

  /**
   * Makes room for the key last looked up, which is in `slot`, to hold a value of this size. Returns the slot that the
   * key is in now. Or refuses, and evicts nothing.
   */
  makeRoom(slot: number, valueBytes: number, extra: ExtraDemand = NO_EXTRA): number {
    const { keyspace } = this;
    const costBytes = entryCostBytes(keyspace.probe.length, valueBytes) + extra.costBytes;
    const growthBytes = costBytes - (slot === NO_SLOT ? 0 : keyspace.costOf(slot));
    this.headroomBeforeBytes = keyspace.account.headroomBytes;
    if (growthBytes <= 0) return slot;

    const { maxmemory } = keyspace.settings;
    try {
      if (maxmemory > 0 && costBytes > maxmemory) {
        this.refuse(`the value exceeds maxmemory (with its key it takes ${costBytes} bytes of ${maxmemory})`);
      }
      // The write ends the key's lease, and so has its bytes.
      this.freeFor(slot, valueBytes, extra, growthBytes - keyspace.leases.ownBytes);
    } catch (refusal) {
      keyspace.observers.refused(costBytes);
      throw refusal;
    }
    return this.ownSlot;
  }

  /** Whether the policy alone can make room under `maxmemory` for a key of this cost. It spares the cost of a refusal. */
  canMakeRoom(slot: number, costBytes: number): boolean {
    const { keyspace } = this;
    this.ownSlot = slot;
    const othersBytes = keyspace.usedBytes - (slot === NO_SLOT ? 0 : keyspace.costOf(slot));
    return othersBytes - this.evictableBytes() + costBytes <= keyspace.settings.maxmemory;
  }

  /** As `makeRoom`, for bytes that leave the key as it is. */
  makeRoomBeside(slot: number, bytes: number): void {
    const valueBytes = slot === NO_SLOT ? 0 : this.keyspace.table.valueBytesOf(slot);
    this.freeFor(slot, valueBytes, { costBytes: bytes, reserveBytes: bytes }, bytes);
  }

  /** Call after the write. If it opened a page at the ceiling, closing gaps pays for that. */
  settle(): void {
    const { account } = this.keyspace;
    while (account.headroomBytes < Math.min(0, this.headroomBeforeBytes) && (this.freeDropped() || this.compact()));
  }

  /** One step down towards a lowered `maxmemory`. False once it is met, or no victim is left. */
  shrinkStep(): boolean {
    const { maxmemory } = this.keyspace.settings;
    this.ownSlot = NO_SLOT;
    const isOver = (): boolean => maxmemory > 0 && this.keyspace.usedBytes > maxmemory;
    if (!isOver()) return false;
    if (this.reclaimExpired()) return true;
    let evictions = 0;
    while (evictions < EVICTIONS_PER_STEP && isOver() && this.evict()) evictions++;
    return evictions > 0;
  }

  /** As `shrinkStep`, towards a ceiling that loading went past. */
  ceilingStep(): boolean {
    this.ownSlot = NO_SLOT;
    return this.keyspace.account.headroomBytes < 0 && this.giveBackMemory();
  }

  private freeFor(slot: number, valueBytes: number, extra: ExtraDemand, growthBytes: number): void {
    const { settings, probe, usedBytes } = this.keyspace;
    this.ownSlot = slot;
    this.payloadBytes = probe.length + valueBytes;
    this.extra = extra;
    this.policy.beforeGrowth?.(this.keyspace);
    // Over a limit that was just lowered, a write pays only for its own growth.
    this.freeDownTo(Math.max(settings.maxmemory || Number.POSITIVE_INFINITY, usedBytes) - growthBytes);
  }

  private freeDownTo(targetBytes: number): void {
    const { keyspace } = this;
    while (keyspace.usedBytes > targetBytes || this.isPastCeiling()) {
      if (this.reclaimExpired()) continue;
      if (keyspace.usedBytes - this.evictableBytes() > targetBytes) this.refuse(this.whyTooLittleIsEvictable());
      if (this.isPastCeiling() && !this.couldFitUnderCeiling()) this.refuseAtCeiling();
      while (keyspace.usedBytes > targetBytes) this.evict();
      while (this.isPastCeiling()) if (!this.giveBackMemory()) this.refuseAtCeiling();
    }
  }

  /** By the cheapest means that is left. Evicting comes before copying a whole page to gain a few blocks. */
  private giveBackMemory(): boolean {
    return (
      this.freeDropped() || this.keyspace.arenas.some((arena) => arena.mergePages()) || this.evict() || this.compact()
    );
  }

  private freeDropped(): boolean {
    return this.keyspace.largeIfAny?.freeDroppedStep() ?? false;
  }

  private compact(): boolean {
    return this.keyspace.arenas.some((arena) => arena.compact());
  }

  private isPastCeiling(): boolean {
    const { table, account } = this.keyspace;
    const isNew = this.ownSlot === NO_SLOT;
    const keepsItsBlock = !isNew && table.blockBytesOf(this.ownSlot) === blockBytesFor(this.payloadBytes);
    const blockBytes = keepsItsBlock ? 0 : table.arena.growthBytesFor(this.payloadBytes);
    const neededBytes = blockBytes + (isNew ? this.keyspace.tableGrowthBytes : 0) + this.extra.reserveBytes;
    return neededBytes > 0 && neededBytes > account.headroomBytes;
  }

  /** Whether the write would fit with every victim gone and every gap closed. */
  private couldFitUnderCeiling(): boolean {
    const { table, account, probe, arenas, largeIfAny, annotationsIfAny } = this.keyspace;
    const victims = this.evictableCount();
    let neededBytes = blockBytesFor(this.payloadBytes) + this.extra.reserveBytes;
    // A victim leaves its record to the new key, but most likely not its part of the index.
    if (this.ownSlot === NO_SLOT) {
      neededBytes += victims > 0 ? table.index.growthBytesFor(probe.hash) : this.keyspace.tableGrowthBytes;
    }
    const gapBytes = arenas.reduce((sum, arena) => sum + arena.freeBytes, largeIfAny?.droppedBlockBytes ?? 0);
    // Of the cost of a large container or an annotation, only the blocks are sure to come back.
    const overheadBytes =
      victims * KEY_OVERHEAD_BYTES + (largeIfAny?.overheadBytes ?? 0) + (annotationsIfAny?.overheadBytes ?? 0);
    return neededBytes <= account.headroomBytes + gapBytes + Math.max(0, this.evictableBytes() - overheadBytes);
  }

  private get isOwnKeyCandidate(): boolean {
    return isCandidate(this.keyspace, this.policy.candidates, this.ownSlot);
  }

  private evictableCount(): number {
    return this.policy.candidates.count(this.keyspace) - Number(this.isOwnKeyCandidate);
  }

  private evictableBytes(): number {
    const ownBytes = this.isOwnKeyCandidate ? this.keyspace.costOf(this.ownSlot) : 0;
    return this.policy.candidates.usedBytes(this.keyspace) - ownBytes;
  }

  private reclaimExpired(): boolean {
    if (this.keyspace.leases.reclaimSome()) return true;
    const found = EXPIRY_MODES[this.keyspace.settings.expiry].reclaimForWrite(this.keyspace);
    if (found) this.refindOwnKey();
    return found;
  }

  private evict(): boolean {
    if (this.evictableCount() === 0) return false;
    const victim = this.policy.pickVictim(this.keyspace, this.ownSlot);
    if (!this.keyspace.removeIfExpired(victim)) this.keyspace.remove(victim, 'EVICTED');
    this.refindOwnKey();
    return true;
  }

  /** A removal may have moved it to another slot. */
  private refindOwnKey(): void {
    if (this.ownSlot !== NO_SLOT) this.ownSlot = this.keyspace.table.index.find(this.keyspace.probe);
  }

  private whyTooLittleIsEvictable(): string {
    const { policy, maxmemory } = this.keyspace.settings;
    const limit = `maxmemory is ${maxmemory} bytes`;
    if (policy === 'NOEVICTION') return `the policy is NOEVICTION (${limit})`;
    if (policy.startsWith('ALLKEYS')) return `live leases hold ${this.keyspace.leases.usedBytes} bytes (${limit})`;
    if (this.evictableCount() === 0) return `no key has an expiry, so ${policy} has nothing to evict (${limit})`;
    return `the keys that have an expiry hold only ${this.evictableBytes()} bytes, too little for ${policy} to make room (${limit})`;
  }

  private refuseAtCeiling(): never {
    this.refuse('the server is full, and this namespace has too little that its policy may evict');
  }

  private refuse(reason: string): never {
    this.keyspace.activity.counters.rejectedWrites++;
    throw new CacheError('OUT_OF_MEMORY', `${OOM}: ${reason}.`);
  }
}
