import { randomBytes } from 'node:crypto';
import { badInput, type KeyEvent } from '@ebbcache/commands';

const MAX_KEPT_EVENTS = 10_000;
const MAX_KEPT_BYTES = 1024 * 1024;
const EVENT_OVERHEAD_BYTES = 48;

const CURSOR = /^events:([0-9a-f]{16}):(\d{1,15})$/;

const bytesOf = ({ key }: KeyEvent): number => EVENT_OVERHEAD_BYTES + Buffer.byteLength(key ?? '');

/** The latest events of one unbroken stretch of recording, numbered from 0. */
export class EventRing {
  /** The number of the oldest event kept. */
  start = 0;
  /** The number that the next event gets. */
  end = 0;
  private readonly id = randomBytes(8).toString('hex');
  private readonly events: (KeyEvent | undefined)[] = [];
  private keptBytes = 0;

  push(event: KeyEvent): void {
    this.keptBytes += bytesOf(event);
    while (this.keptBytes > MAX_KEPT_BYTES || this.end - this.start >= MAX_KEPT_EVENTS) this.dropOldest();
    this.events[this.end++ % MAX_KEPT_EVENTS] = event;
  }

  /** Stands for events that were missed: every earlier position is then too old. */
  skip(): void {
    while (this.start < this.end) this.dropOldest();
    this.start = ++this.end;
  }

  /** From `start` up to `end`. */
  at(position: number): KeyEvent {
    return this.events[position % MAX_KEPT_EVENTS] as KeyEvent;
  }

  cursorAt(position: number): string {
    return Buffer.from(`events:${this.id}:${position}`).toString('base64url');
  }

  /** Undefined for a cursor of another stretch, such as one from before a restart. */
  positionOf(cursor: string): number | undefined {
    const match = CURSOR.exec(Buffer.from(cursor, 'base64url').toString());
    if (!match) throw badInput('The cursor is not one that keyEvents sent. Pass a batch\'s cursor, or omit "after".');
    return match[1] === this.id && Number(match[2]) <= this.end ? Number(match[2]) : undefined;
  }

  private dropOldest(): void {
    this.keptBytes -= bytesOf(this.at(this.start));
    this.events[this.start++ % MAX_KEPT_EVENTS] = undefined;
  }
}
