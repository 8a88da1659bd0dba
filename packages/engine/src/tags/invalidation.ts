import { isWithin, type Prefixes } from '@ebbcache/commands';
import type { Keyspace } from '../keyspace';
import { NO_SLOT } from '../table/hash-index';
import type { LinkCursor } from './tag-links';

const LINKS_PER_STEP = 32;

/** Removes the keys that have one of some tags, a few at a time, while commands go on in between. */
export class Invalidation {
  /** Live keys only. */
  removedCount = 0;
  private tagsDone = 0;
  private cursor: LinkCursor | undefined;

  constructor(
    private readonly keyspace: Keyspace,
    private readonly tags: readonly string[],
    private readonly prefixes: Prefixes,
  ) {}

  /** False once it is done. */
  step(): boolean {
    const { keyspace } = this;
    const annotations = keyspace.annotationsIfAny;
    if (!annotations) return false;
    keyspace.advanceTime();
    for (let work = 0; work < LINKS_PER_STEP && this.tagsDone < this.tags.length; work++) {
      this.cursor ??= annotations.links.openCursor(this.tags[this.tagsDone]);
      if (this.cursor.link === NO_SLOT) {
        this.pause();
        this.tagsDone++;
        continue;
      }
      const slot = annotations.keySlotOf(this.cursor.link);
      annotations.links.advance(this.cursor);
      if (keyspace.removeIfExpired(slot) || !isWithin(this.prefixes, keyspace.table.keyOf(slot))) continue;
      keyspace.remove(slot, 'INVALIDATED');
      this.removedCount++;
    }
    return this.tagsDone < this.tags.length;
  }

  /** Call before a long wait, as every open cursor slows each removal. The next step starts its tag again. */
  pause(): void {
    if (this.cursor) this.keyspace.annotations.links.closeCursor(this.cursor);
    this.cursor = undefined;
  }
}
