import {
  type HashSeed,
  type KeyspaceObserver,
  type KeyspaceView,
  type MemoryAccount,
  NO_SLOT,
  Probe,
  type RemovalCause,
} from '@ebbcache/engine';
import { DEPARTURE_BYTES, type Departure, DepartureRing } from './departure-ring';

const MIN_CAPACITY = 64;
/** However small the namespace. */
const ASSURED_CAPACITY = 4096;
const MAX_CAPACITY = 2 ** 19;
const SHARE_OF_MEMORY = 1 / 16;

/**
 * Remembers how the latest keys went, and so tells why a read missed. A key is known by two keyed hashes, 64 bits in
 * all, so that the record costs the same for any key and a mix-up is less likely than a fault in the memory.
 */
export class Departures implements KeyspaceObserver {
  missesAfterEviction = 0;
  missesAfterExpiry = 0;
  private ring: DepartureRing | undefined;
  private readonly checker: Probe;

  constructor(
    private readonly keyspace: KeyspaceView,
    private readonly account: MemoryAccount,
    checkSeed: HashSeed,
  ) {
    this.checker = new Probe(checkSeed);
  }

  /** Counts as no access. */
  whyMissing(key: string): Departure | undefined {
    this.keyspace.advanceTime();
    return this.keyspace.find(key) === NO_SLOT
      ? this.ring?.find(this.keyspace.probe.hash, this.checkOfProbe)
      : undefined;
  }

  read(_key: string, slot: number): void {
    if (slot !== NO_SLOT) return;
    const cause = this.ring?.find(this.keyspace.probe.hash, this.checkOfProbe)?.cause;
    if (cause === 'EVICTED') this.missesAfterEviction++;
    else if (cause === 'EXPIRED') this.missesAfterExpiry++;
  }

  removing(slot: number, cause: RemovalCause): void {
    const { table, time } = this.keyspace;
    const check = this.checker.loadBytes(table.bytesOf(slot), table.offsetOf(slot), table.keyBytesOf(slot)).hash;
    const ring = !this.ring || this.ring.isAtEndOfLap ? this.resizedRing() : this.ring;
    // An expired key went at its deadline, however much later it was reclaimed.
    ring.add(table.hashOf(slot), check, cause, Math.min(time.nowMs, this.keyspace.deadlineOf(slot)));
  }

  /** A key that came back after it went must not seem to have gone that way again. */
  flushed(): void {
    this.replaceRing(undefined);
  }

  private readonly checkOfProbe = (): number => {
    const { bytes, length } = this.keyspace.probe;
    return this.checker.loadBytes(bytes, 0, length).hash;
  };

  /** It doubles as it fills, and follows a lowered limit down. */
  private resizedRing(): DepartureRing {
    const { settings, usedBytes } = this.keyspace;
    const allowedBytes = (settings.maxmemory || usedBytes) * SHARE_OF_MEMORY;
    const allowed = Math.min(MAX_CAPACITY, Math.max(ASSURED_CAPACITY, allowedBytes / DEPARTURE_BYTES));
    if (!this.ring) return this.replaceRing(new DepartureRing(MIN_CAPACITY));
    const { capacity } = this.ring;
    if (capacity > 2 * allowed) return this.replaceRing(this.ring.resized(capacity / 2));
    const canGrow = 2 * capacity <= allowed && this.account.headroomBytes >= capacity * DEPARTURE_BYTES;
    return canGrow ? this.replaceRing(this.ring.resized(2 * capacity)) : this.ring;
  }

  private replaceRing<Ring extends DepartureRing | undefined>(ring: Ring): Ring {
    this.account.add(((ring?.capacity ?? 0) - (this.ring?.capacity ?? 0)) * DEPARTURE_BYTES);
    this.ring = ring;
    return ring;
  }
}
