import { type Cancel, type ContainerType, KEY_TYPES } from '@ebbcache/commands';
import type { Edit } from '../containers/edit';
import { editAdding, PackedContainer } from '../containers/packed';
import { NEVER } from '../expiry/deadline';
import type { Keyspace } from '../keyspace';
import type { Annotation } from '../tags/annotations';
import { Image } from './image';
import { KIND, OFFSET, RECORD_HEADER_BYTES } from './layout';
import { RecordBuffer } from './record-buffer';

type Effect =
  /** The key holds this now, whatever it held before. */
  | {
      readonly kind: 'STRING';
      readonly value: Buffer;
      readonly annotation: Annotation | undefined;
      readonly costMs: number | undefined;
    }
  /** A container that is missing is made. */
  | { readonly kind: 'EDIT'; readonly type: ContainerType; readonly edit: Edit }
  | { readonly kind: 'DEADLINE' | 'DELETE' | 'FLUSH' };

/** A flush has no key, and neither it nor a delete has a deadline that matters. */
export type KeyChange = Effect & { readonly key: string; readonly expiresAtMs: number | null; readonly bytes: number };

/**
 * An image for a copy that lives elsewhere: the changes that make all keys as they are now, and then keep up with them.
 * They wait as records, off the heap, and are decoded one at a time.
 */
export class ChangeStream {
  private readonly buffer: RecordBuffer;
  private readonly image: Image;
  private readonly stopObserving: Cancel;
  /** Of the waiting records, those of the walk. */
  private walkedBytes = 0;

  constructor(private readonly keyspace: Keyspace) {
    this.buffer = new RecordBuffer(keyspace);
    this.image = new Image(keyspace, this.buffer, 'keys');
    this.stopObserving = keyspace.observers.add(this.image);
  }

  get keysLeft(): number {
    return this.image.keysLeft;
  }

  get waitingBytes(): number {
    return this.buffer.recordBytes;
  }

  /** Of the waiting bytes, those that commands and background work have added. */
  get changedBytes(): number {
    return this.waitingBytes - this.walkedBytes;
  }

  /** Adds a few more of the keys. False once none is left. */
  step(): boolean {
    const bytesBefore = this.waitingBytes;
    const hasMore = this.image.step();
    this.walkedBytes += this.waitingBytes - bytesBefore;
    return hasMore;
  }

  /** For a key that the copy has lost. */
  repeat(key: string): void {
    this.keyspace.advanceTime();
    this.image.revisit(key);
  }

  /** All that wait, in order. */
  take(): Iterable<KeyChange> {
    this.walkedBytes = 0;
    return changesIn(this.buffer.take());
  }

  close(): void {
    this.stopObserving();
    this.image.close();
    this.take();
  }
}

function* changesIn(records: Buffer): Iterable<KeyChange> {
  let start = 0;
  /** The body of the next record, which is then passed over, if it is of this kind. */
  function takeIf(kind: number): Buffer | undefined {
    if (records[start + OFFSET.kind] !== kind) return undefined;
    const { body, end } = recordAt(records, start);
    start = end;
    return body;
  }

  while (start < records.length) {
    const { kind, type, body, end, key, expiresAtMs } = recordAt(records, start);
    const bytes = end - start;
    start = end;
    if (kind === KIND.FLUSH) yield { kind: 'FLUSH', key, expiresAtMs, bytes };
    else if (kind === KIND.DELETE) yield { kind: 'DELETE', key, expiresAtMs, bytes };
    else if (kind === KIND.DEADLINE) yield { kind: 'DEADLINE', key, expiresAtMs, bytes };
    else if (type === 'STRING') {
      const annotationJson = takeIf(KIND.ANNOTATE)?.toString();
      const annotation = annotationJson && JSON.parse(annotationJson);
      const costMs = takeIf(KIND.COST)?.readFloatLE();
      yield { kind: 'STRING', key, expiresAtMs, bytes: bytes + start - end, value: body, annotation, costMs };
    } else if (kind === KIND.EDIT) {
      yield { kind: 'EDIT', key, expiresAtMs, bytes, type, edit: JSON.parse(body.toString()) };
    } else {
      yield { kind: 'DELETE', key, expiresAtMs, bytes: 0 };
      const edit = editAdding(type, PackedContainer.parse(type, body.toString()).members);
      yield { kind: 'EDIT', key, expiresAtMs, bytes, type, edit };
    }
  }
}

function recordAt(bytes: Buffer, start: number) {
  const bodyStart = start + RECORD_HEADER_BYTES + bytes.readUInt16LE(start + OFFSET.keyBytes);
  const end = bodyStart + bytes.readUInt32LE(start + OFFSET.bodyBytes);
  const deadlineMs = bytes.readDoubleLE(start + OFFSET.deadline);
  return {
    kind: bytes[start + OFFSET.kind],
    type: KEY_TYPES[bytes[start + OFFSET.type]],
    key: bytes.toString('utf8', start + RECORD_HEADER_BYTES, bodyStart),
    expiresAtMs: deadlineMs === NEVER ? null : deadlineMs,
    body: bytes.subarray(bodyStart, end),
    end,
  };
}
