import type { Cancel } from '@ebbcache/commands';
import type { Runtime } from '../runtime';
import { EventRing } from './event-ring';
import type { EventSource } from './event-source';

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
    private readonly source: EventSource,
    private readonly runtime: Runtime,
  ) {}

  /** Each call needs a `leave`. */
  join(): EventRing {
    this.readerCount++;
    this.cancelLinger?.();
    this.recording ??= this.record();
    return this.recording.ring;
  }

  /** Resolves once every later event will be recorded, or be a gap. Undefined where that is so from `join` on. */
  ready(): Promise<void> | undefined {
    return this.source.ready?.();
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
    const ring = new EventRing();
    const stop = this.source.record({
      event: (kind, key, atMs) => {
        ring.push({ kind, key, atMs });
        this.wakeSoon();
      },
      gap: () => {
        ring.skip();
        this.wakeSoon();
      },
    });
    return { ring, stop };
  }

  /** Not at once, so that a burst of events shares a batch. */
  private wakeSoon(): void {
    if (this.isWakeDue || this.sleepers.size === 0) return;
    this.isWakeDue = true;
    this.runtime.after(0, () => this.wakeSleepers());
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
