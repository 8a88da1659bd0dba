import { CacheError } from '../errors';
import { EXPIRY_MODES } from '../expiry/modes';
import { entryCostBytes, KEY_OVERHEAD_BYTES, type Keyspace } from '../keyspace';
import { NO_SLOT } from '../table/hash-index';
import { POLICIES } from './policies';
import { type EvictionPolicy, isCandidate } from './policy';

const OOM = "OOM command not allowed when used memory > 'maxmemory'";

/** Keeps a keyspace within its `maxmemory` and the server's ceiling: by expired keys first, then by the policy. */
export class Evictor {
  private policy: EvictionPolicy;
  /** The key being written, which must stay. NO_SLOT if it is new. */
  private ownSlot = NO_SLOT;

  constructor(private readonly keyspace: Keyspace) {
    this.policy = POLICIES[keyspace.settings.policy]();
  }

  /** Follows a change of the settings. */
  reconfigure(): void {
    this.policy = POLICIES[this.keyspace.settings.policy]();
  }

  /** Makes room and stores a value under the key last looked up, which is in `slot`. Or refuses, and evicts nothing. */
  write(slot: number, value: string, valueBytes: number, deadlineMs: number): void {
    const { keyspace } = this;
    const costBytes = entryCostBytes(keyspace.probe.length, valueBytes);
    const growthBytes = costBytes - (slot === NO_SLOT ? 0 : keyspace.costOf(slot));
    this.ownSlot = slot;
    if (growthBytes > 0) this.makeRoom(costBytes, growthBytes, keyspace.probe.length + valueBytes);
    keyspace.write(this.ownSlot, value, valueBytes, deadlineMs);
    // A smaller value may have opened a page at the ceiling. The larger block that it left pays for that.
    while (growthBytes < 0 && keyspace.account.headroomBytes < 0 && keyspace.table.arena.squeeze());
  }

  /** One step down towards a lowered `maxmemory`. False once it is met, or no victim is left. */
  shrinkStep(): boolean {
    const { maxmemory } = this.keyspace.settings;
    this.ownSlot = NO_SLOT;
    return maxmemory > 0 && this.keyspace.usedBytes > maxmemory && (this.reclaimExpired() || this.evict());
  }

  private makeRoom(costBytes: number, growthBytes: number, payloadBytes: number): void {
    const { keyspace } = this;
    const { maxmemory } = keyspace.settings;
    if (maxmemory > 0 && costBytes > maxmemory) {
      this.refuse(`the value exceeds maxmemory (with its key it takes ${costBytes} bytes of ${maxmemory})`);
    }
    // Over a limit that was just lowered, a write pays only for its own growth.
    const targetBytes =
      (maxmemory === 0 ? Number.POSITIVE_INFINITY : Math.max(maxmemory, keyspace.usedBytes)) - growthBytes;
    const isShort = (): boolean => keyspace.usedBytes > targetBytes || this.bytesPastCeiling(payloadBytes) > 0;
    if (!isShort()) return;

    while (this.reclaimExpired()) if (!isShort()) return;
    if (keyspace.usedBytes - this.evictableBytes() > targetBytes) this.refuse(this.whyTooLittleIsEvictable());
    if (!this.couldFitUnderCeiling(payloadBytes)) this.refuseAtCeiling();

    while (keyspace.usedBytes > targetBytes) this.evict();
    const { arena } = keyspace.table;
    while (this.bytesPastCeiling(payloadBytes) > 0) {
      if (!(arena.mergePages() || this.evict() || arena.squeeze())) this.refuseAtCeiling();
    }
  }

  private bytesPastCeiling(payloadBytes: number): number {
    const { table, account } = this.keyspace;
    const tableBytes = this.ownSlot === NO_SLOT ? this.keyspace.tableGrowthBytes : 0;
    const neededBytes = table.arena.growthBytesFor(payloadBytes) + tableBytes;
    return neededBytes === 0 ? 0 : neededBytes - account.headroomBytes;
  }

  /** Whether the write would fit with every victim gone and every gap closed. */
  private couldFitUnderCeiling(payloadBytes: number): boolean {
    if (this.bytesPastCeiling(payloadBytes) <= 0) return true;
    const { table, account, probe } = this.keyspace;
    const victims = this.evictableCount();
    let neededBytes = entryCostBytes(payloadBytes, 0) - KEY_OVERHEAD_BYTES;
    // A victim leaves its record to the new key, but most likely not its part of the index.
    if (this.ownSlot === NO_SLOT) {
      neededBytes += victims > 0 ? table.index.growthBytesFor(probe.hash) : this.keyspace.tableGrowthBytes;
    }
    const victimBlockBytes = this.evictableBytes() - victims * KEY_OVERHEAD_BYTES;
    return neededBytes <= account.headroomBytes + table.arena.freeBytes + victimBlockBytes;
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
