import { type Info, usedMemoryOf } from './info';

/** A client's buffer on the backend holds this much anyway. */
const MIN_BYTES = 16 * 1024;
const MIN_SHARE_OF_MAXMEMORY = 0.001;
const MAX_BYTES = 4 * 1024 * 1024;

/** How many bytes of replies a node can hold for one connection: they count against `maxmemory` until they are sent. */
export class ReplyWindow {
  private floorBytes = MIN_BYTES;
  private headroomBytes = 0;

  get bytes(): number {
    return Math.min(MAX_BYTES, Math.max(this.floorBytes, this.headroomBytes / 2));
  }

  measure(info: Info): void {
    const maxmemory = info.number('maxmemory') || Number.POSITIVE_INFINITY;
    this.floorBytes = Math.max(MIN_BYTES, maxmemory * MIN_SHARE_OF_MAXMEMORY);
    this.headroomBytes = maxmemory - usedMemoryOf(info);
  }

  /** Until the next measurement, what was sent is taken to be stored. */
  noteStored(bytes: number): void {
    this.headroomBytes -= bytes;
  }
}
