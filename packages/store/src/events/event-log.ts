import type { Cancel, KeyEventKind } from '@ebbcache/commands';
import type { KeyspaceView } from '@ebbcache/engine';
import type { Runtime } from '../runtime';
import { EventRing } from './event-ring';

/** How long recording goes on after the last reader has left, so that it can come back and resume. */
export const LINGER_MS = 5 * 60_000;

/** Waking one starts the work of its subscription, so a crowd is woken in groups. */
const WAKES_AT_ONCE = 256;

/** Records a namespace's key events while someone reads them. Otherwise it observes nothing, and costs nothing. */
export class EventLog {
  isClosed = false;
  private recording: { ring: EventRing; stop: Cancel } | undefined;
  private readerCount = 0;
  private cancelLinger: Cancel | undefined;
  private readonly sleepers = new Set<() => void>();
  private isWakeDue = false;

  constructor(
    private readonly keyspace: KeyspaceView,
    private readonly runtime: Runtime,
  ) {}

  /** Each call needs a `leave`. */
  join(): EventRing {
    this.readerCount++;
    this.cancelLinger?.();
    this.recording ??= this.record();
    return this.recording.ring;
  }

  leave(): void {
    if (--this.readerCount > 0 || this.isClosed) return;
    this.cancelLinger = this.runtime.after(LINGER_MS, () => this.stopRecording());
  }

  /** Calls back once, soon after the next event or when the log closes. */
  sleep(wake: () => void): Cancel {
    this.sleepers.add(wake);
    return () => this.sleepers.delete(wake);
  }

  close(): void {
    this.isClosed = true;
    this.cancelLinger?.();
    this.stopRecording();
    for (const wake of this.sleepers) wake();
    this.sleepers.clear();
  }

  private record(): { ring: EventRing; stop: Cancel } {
    const { table, time, observers } = this.keyspace;
    const ring = new EventRing();
    const note = (kind: KeyEventKind, key: string | null): void => {
      ring.push({ kind, key, atMs: time.nowMs });
      if (this.isWakeDue || this.sleepers.size === 0) return;
      // Not at once, so that a burst of events shares a batch.
      this.isWakeDue = true;
      this.runtime.after(0, () => this.wakeSleepers());
    };
    const stop = observers.add({
      written: (slot) => note('WRITTEN', table.keyOf(slot)),
      edited: (slot) => note('WRITTEN', table.keyOf(slot)),
      removing: (slot, cause) => note(cause, table.keyOf(slot)),
      flushed: () => note('FLUSHED', null),
    });
    return { ring, stop };
  }

  private stopRecording(): void {
    this.recording?.stop();
    this.recording = undefined;
  }

  private wakeSleepers(): void {
    this.isWakeDue = false;
    const sleepers = [...this.sleepers];
    this.sleepers.clear();
    this.wakeFrom(sleepers, 0);
  }

  private wakeFrom(sleepers: (() => void)[], start: number): void {
    const end = start + WAKES_AT_ONCE;
    for (const wake of sleepers.slice(start, end)) wake();
    if (end < sleepers.length) this.runtime.after(0, () => this.wakeFrom(sleepers, end));
  }
}
