import type { Edit } from '../containers/edit';
import type { Keyspace } from '../keyspace';
import type { KeyspaceObserver } from '../observer';
import { NO_SLOT } from '../table/hash-index';
import { BATCH_WEIGHT, type ContainerCopy, startCopy } from './container-copy';
import type { RecordBuffer } from './record-buffer';
import { Walk } from './walk';

/** Whole keys and then every effect, or only when each key was used. */
export type ImageContent = 'keys' | 'recency';

const KEYS_PER_STEP = 32;
const BYTES_PER_STEP = 128 * 1024;

/**
 * Writes all keys as records, in steps beside traffic, and must observe the keyspace meanwhile. From the walk's end on,
 * the records make the keys as they are at one instant. A small key is written in one step, and a large container's
 * copy follows its edits until it is whole.
 *
 * It also writes the effects that the walk will not show: those on keys behind it, and every removal, since a key that
 * is ahead may have been visited before it moved. Visits and these effects, in order, apply nothing twice.
 */
export class Image implements KeyspaceObserver {
  private readonly walk: Walk;
  private readonly takesEffects: boolean;
  private copy: ContainerCopy | undefined;
  private keyOfCopy = '';
  /** Large containers to write again, after the walk. */
  private readonly keysToRevisit = new Set<string>();

  constructor(
    private readonly keyspace: Keyspace,
    private readonly buffer: RecordBuffer,
    private readonly content: ImageContent,
  ) {
    this.walk = new Walk(keyspace);
    this.takesEffects = content === 'keys';
  }

  /** False once every key is written. */
  step(maxKeys = KEYS_PER_STEP): boolean {
    const { keyspace, buffer } = this;
    keyspace.advanceTime();
    const endBytes = buffer.recordBytes + BYTES_PER_STEP;
    for (let keys = 0, weight = 0; keys < maxKeys && weight < BATCH_WEIGHT && buffer.recordBytes < endBytes; keys++) {
      if (!this.copy && !this.walk.next(this.visit) && !this.revisitNext()) return false;
      if (!this.copy) continue;
      weight += this.copy.copyBatch(keyspace.table.index.find(keyspace.probe.load(this.keyOfCopy)));
      if (this.copy.isDone) this.endCopy();
    }
    return true;
  }

  get keysLeft(): number {
    return this.walk.keysLeft + this.keysToRevisit.size + Number(this.copy !== undefined);
  }

  /** Writes the key whole once more, if it is there. Not for use during a command. */
  revisit(key: string): void {
    const slot = this.keyspace.find(key);
    if (slot === NO_SLOT) return;
    if (this.keyspace.largeAt(slot)) this.keysToRevisit.add(key);
    else this.visit(slot);
  }

  /** For an image that is given up. */
  close(): void {
    this.endCopy();
  }

  written(slot: number): void {
    const replacesCopy = this.copy?.container.isDropped;
    if (replacesCopy) this.endCopy();
    if (replacesCopy || this.isMissed(slot)) this.buffer.written(slot);
  }

  edited(slot: number, edit: Edit): void {
    // A trim that keeps few items, or a long lrem, moves them to a new container. Many are not worth a new start.
    if (this.copy?.container.isDropped && edit.op === 'drop') {
      this.copy.container = this.keyspace.largeAt(slot) ?? this.copy.container;
    }
    if (this.copy?.container.isDropped) this.visit(slot);
    else if (this.copy && this.isBeingCopied(slot)) {
      this.copy.edited(slot, edit);
      if (this.copy.isDone) this.endCopy();
    } else if (this.isMissed(slot)) this.buffer.edited(slot, edit);
  }

  deadlineChanged(slot: number): void {
    if (this.isBeingCopied(slot) || this.isMissed(slot)) this.buffer.deadlineChanged(slot);
  }

  removing(slot: number): void {
    if (this.isBeingCopied(slot)) this.endCopy();
    if (this.takesEffects) this.buffer.removing(slot);
  }

  flushed(): void {
    if (this.takesEffects) this.buffer.flushed();
    this.endCopy();
  }

  private readonly visit = (slot: number): void => {
    const container = this.keyspace.largeAt(slot);
    if (this.content === 'recency') this.buffer.touched(slot);
    else if (!container) this.buffer.written(slot);
    else {
      this.endCopy();
      // Its records add members, so whatever an earlier visit wrote must go first.
      this.buffer.removing(slot);
      this.copy = startCopy(container, this.buffer);
      this.keyOfCopy = this.keyspace.table.keyOf(slot);
    }
  };

  private revisitNext(): boolean {
    const [key] = this.keysToRevisit;
    if (!this.keysToRevisit.delete(key)) return false;
    const slot = this.keyspace.find(key);
    if (slot !== NO_SLOT) this.visit(slot);
    return true;
  }

  private isBeingCopied(slot: number): boolean {
    return this.copy !== undefined && this.keyspace.largeAt(slot) === this.copy.container;
  }

  private isMissed(slot: number): boolean {
    return this.takesEffects && this.walk.hasPassed(slot);
  }

  private endCopy(): void {
    this.copy?.close();
    this.copy = undefined;
  }
}
