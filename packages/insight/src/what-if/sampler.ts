import { type KeyspaceObserver, type KeyspaceView, NEVER, NO_SLOT, type RemovalCause } from '@ebbcache/engine';
import { Batch, type Happening, isSampled } from './sample';

const EVENTS_WORTH_PLAYING = 256;
const MAX_WAITING_EVENTS = 4096;
/** Fewer sampled keys than this give answers too rough to be worth the time saved. */
const MIN_SAMPLED_KEYS = 300;
/** A key that fills more of a window than this is too hot for any cache to lose, so its further reads teach nothing. */
const WINDOW_EVENTS = 32;
const MAX_READS_IN_WINDOW = 8;
const MAX_MISSES_REMEMBERED = 1024;

/** Picks the traffic of some keys out of a keyspace. It runs inside every command, so it only queues. */
export class Sampler implements KeyspaceObserver {
  /** One key in 2^halvings is sampled. */
  halvings = 0;
  /** Sampled or not, since the budget last counted them. */
  commands = 0;
  /** Writes alone say nothing of a hit rate, so sampling starts with the first read. */
  private batch: Batch | undefined;
  private pausedAtMs: number | undefined;
  private pausedForMs = 0;
  private eventsInWindow = 0;
  private readonly readsInWindow = new Map<number, number>();
  private readonly awaitingRefill = new Set<number>();

  constructor(
    private readonly keyspace: KeyspaceView,
    private readonly listener: { onBacklog(): void; onFlush(): void },
  ) {}

  get waitingEvents(): number {
    return this.batch?.events.length ?? 0;
  }

  get waitingReads(): number {
    return this.batch?.reads ?? 0;
  }

  /** Hands over the traffic so far, and goes on if it had paused. */
  take(): Batch | undefined {
    const { batch } = this;
    if (!batch || batch.reads + batch.events.length === 0) return undefined;
    this.batch = new Batch();
    this.pausedForMs += this.keyspace.time.elapsedMs - (this.pausedAtMs ?? this.keyspace.time.elapsedMs);
    this.pausedAtMs = undefined;
    this.startWindow();
    return batch;
  }

  read(_key: string, slot: number): void {
    this.commands++;
    this.batch ??= new Batch();
    if (this.pausedAtMs !== undefined) return;
    this.batch.reads++;
    if (slot === NO_SLOT) this.batch.misses++;
    const { hash } = this.keyspace.probe;
    if (!isSampled(hash, this.halvings)) return;
    const reads = (this.readsInWindow.get(hash) ?? 0) + 1;
    if (reads > MAX_READS_IN_WINDOW) return;
    this.readsInWindow.set(hash, reads);
    if (slot !== NO_SLOT) {
      this.recordSlot('HIT', slot);
      return;
    }
    if (this.awaitingRefill.size >= MAX_MISSES_REMEMBERED) this.awaitingRefill.clear();
    this.awaitingRefill.add(hash);
    this.record('MISS', hash);
  }

  written(slot: number): void {
    this.commands++;
    const hash = this.keyspace.table.hashOf(slot);
    if (this.wants(hash)) this.recordSlot(this.kindOfWrite(hash), slot);
  }

  edited(slot: number): void {
    this.written(slot);
  }

  refused(costBytes: number): void {
    const { hash } = this.keyspace.probe;
    if (this.wants(hash)) this.record(this.kindOfWrite(hash), hash, costBytes);
  }

  deadlineChanged(slot: number): void {
    if (this.wants(this.keyspace.table.hashOf(slot))) this.recordSlot('DEADLINE', slot);
  }

  /** Each miniature evicts and expires for itself. */
  removing(slot: number, cause: RemovalCause): void {
    const hash = this.keyspace.table.hashOf(slot);
    if (cause !== 'EVICTED' && this.wants(hash) && !this.keyspace.isExpired(slot)) this.record('REMOVE', hash);
  }

  deletedMissing(): void {
    if (this.wants(this.keyspace.probe.hash)) this.record('REMOVE', this.keyspace.probe.hash);
  }

  flushed(): void {
    this.batch = undefined;
    this.pausedAtMs = undefined;
    this.halvings = 0;
    this.listener.onFlush();
  }

  private wants(hash: number): boolean {
    return isSampled(hash, this.halvings) && this.batch !== undefined && this.pausedAtMs === undefined;
  }

  private kindOfWrite(hash: number): Happening {
    return this.awaitingRefill.delete(hash) ? 'REFILL' : 'WRITE';
  }

  private recordSlot(happening: Happening, slot: number): void {
    const { keyspace } = this;
    this.record(happening, keyspace.table.hashOf(slot), keyspace.costOf(slot), keyspace.deadlineOf(slot));
  }

  private record(happening: Happening, hash: number, costBytes = 0, deadlineMs = NEVER): void {
    const { events } = this.batch as Batch;
    const { time } = this.keyspace;
    const atMs = time.elapsedMs - this.pausedForMs;
    events.push({ happening, hash, costBytes, deadlineMs: deadlineMs - time.nowMs + atMs, atMs });
    if (++this.eventsInWindow >= WINDOW_EVENTS) this.startWindow();
    if (events.length === EVENTS_WORTH_PLAYING) this.listener.onBacklog();
    else if (events.length >= MAX_WAITING_EVENTS) this.shedLoad(this.batch as Batch);
  }

  private startWindow(): void {
    this.eventsInWindow = 0;
    this.readsInWindow.clear();
  }

  /** The miniatures are behind. A namespace too small to sample more thinly is watched in stretches. */
  private shedLoad({ events }: Batch): void {
    if (this.keyspace.table.count / 2 ** (this.halvings + 1) >= MIN_SAMPLED_KEYS) {
      this.halvings++;
      const kept = events.filter(({ hash }) => isSampled(hash, this.halvings));
      events.splice(0, events.length, ...kept);
    }
    if (events.length >= MAX_WAITING_EVENTS) this.pausedAtMs = this.keyspace.time.elapsedMs;
  }
}
