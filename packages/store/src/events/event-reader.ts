import { type Cancel, isWithin, KEY_EVENT_KINDS, type KeyEvent, type KeyEventBatch } from '@ebbcache/commands';
import { compileGlob } from '@ebbcache/engine';
import type { EventLog } from './event-log';
import type { EventRing } from './event-ring';
import type { KeyEventFilter } from './key-event';

const DONE: IteratorReturnResult<undefined> = { done: true, value: undefined };
/** In pattern characters × key characters: about a millisecond of matching, or 2,000 ordinary events. */
const WORK_PER_BATCH = 200_000;
const WORK_PER_EVENT = 64;

/**
 * One subscriber's place in the log. A batch is made when it is pulled, so nothing queues for a slow reader: it falls
 * behind, and is told of the gap. This is no `async function*`, which cannot be ended while it waits.
 */
export class EventReader implements AsyncIterableIterator<KeyEventBatch> {
  private readonly ring: EventRing;
  private readonly accepts: (event: KeyEvent) => boolean;
  private readonly patternLength: number;
  private position: number;
  /** That of the last cursor sent. Undefined before the first batch. */
  private sentPosition: number | undefined;
  private hasGap: boolean;
  private isOver = false;
  private stopWaiting: Cancel | undefined;

  constructor(
    private readonly log: EventLog,
    { pattern, prefixes, kinds, after }: KeyEventFilter,
  ) {
    const isMatch = compileGlob(pattern);
    const wanted = new Set(kinds ?? KEY_EVENT_KINDS);
    this.accepts = ({ kind, key }) => wanted.has(kind) && (key === null || (isWithin(prefixes, key) && isMatch(key)));
    this.patternLength = pattern.length;
    this.ring = log.join();
    try {
      const resumeAt = after == null ? this.ring.end : this.ring.positionOf(after);
      this.position = resumeAt ?? this.ring.end;
      this.hasGap = resumeAt === undefined;
    } catch (error) {
      log.leave();
      throw error;
    }
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<KeyEventBatch>> {
    if (this.isOver) return Promise.resolve(DONE);
    return new Promise((resolve) => {
      const attempt = (): void => {
        this.hasGap ||= this.log.isClosed;
        const batch = this.read();
        if (batch) resolve({ done: false, value: batch });
        if (this.log.isClosed) this.return();
        if (batch) return;
        const cancel = this.position < this.ring.end ? this.log.runtime.after(0, attempt) : this.log.sleep(attempt);
        this.stopWaiting = () => {
          cancel();
          resolve(DONE);
        };
      };
      attempt();
    });
  }

  return(): Promise<IteratorResult<KeyEventBatch>> {
    if (!this.isOver) this.log.leave();
    this.isOver = true;
    this.stopWaiting?.();
    return Promise.resolve(DONE);
  }

  /** Undefined if there is nothing to tell yet. */
  private read(): KeyEventBatch | undefined {
    const { ring } = this;
    if (this.position < ring.start) {
      // The reader has to read again what matters, so the events that are left would tell it nothing more.
      this.position = ring.end;
      this.hasGap = true;
    }
    const events = this.sentPosition === undefined ? [] : this.takeEvents();
    // A reader whose filter passes nothing gets a fresh cursor before its last one is too old to resume from.
    const isCursorDue =
      this.sentPosition === undefined ||
      (ring.start > 0 && this.position - this.sentPosition > (ring.end - ring.start) / 2);
    if (events.length === 0 && !this.hasGap && !isCursorDue) return undefined;
    const batch = { events, cursor: ring.cursorAt(this.position), gap: this.hasGap };
    this.sentPosition = this.position;
    this.hasGap = false;
    return batch;
  }

  private takeEvents(): KeyEvent[] {
    const events: KeyEvent[] = [];
    for (let work = 0; work < WORK_PER_BATCH && this.position < this.ring.end; ) {
      const event = this.ring.at(this.position++);
      if (this.accepts(event)) events.push(event);
      work += WORK_PER_EVENT + (event.key?.length ?? 0) * this.patternLength;
    }
    return events;
  }
}
