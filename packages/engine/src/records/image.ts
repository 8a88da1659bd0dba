import type { Edit } from '../containers/edit';
import type { Keyspace } from '../keyspace';
import type { KeyspaceObserver } from '../observer';
import type { RecordBuffer } from './record-buffer';
import { Walk } from './walk';

export type ImageContent = 'keys' | 'keys and effects' | 'recency';

export class Image implements KeyspaceObserver {
  private readonly walk: Walk;
  private readonly effects: KeyspaceObserver;
  constructor(
    keyspace: Keyspace,
    private readonly buffer: RecordBuffer,
    private readonly content: ImageContent,
  ) {
    this.walk = new Walk(keyspace);
    this.effects = content === 'keys and effects' ? this.walk.missedEffects(buffer) : {};
  }
  next(): boolean {
    return this.walk.next((slot) =>
      this.content === 'recency' ? this.buffer.touched(slot) : this.buffer.wholeKey(slot, () => undefined),
    );
  }
  close(): void {}
  written(slot: number): void {
    this.effects.written?.(slot);
  }
  edited(slot: number, edit: Edit): void {
    this.effects.edited?.(slot, edit);
  }
  deadlineChanged(slot: number): void {
    this.effects.deadlineChanged?.(slot);
  }
  removing(slot: number): void {
    this.effects.removing?.(slot, 'DELETED');
  }
  flushed(): void {
    this.effects.flushed?.();
  }
}
