import type { Keyspace } from '../keyspace';
import { ChangeStream } from './change-stream';
import { Image, type ImageContent } from './image';
import { RecordBuffer } from './record-buffer';
import { replayRecords } from './replay';

/** What persistence sees of an engine: its keys and their changes as records, and the way back. */
export class Records {
  constructor(private readonly keyspace: Keyspace) {}

  /** The first `prefixBytes` are left for whoever frames the records. */
  newBuffer(prefixBytes = 0): RecordBuffer {
    return new RecordBuffer(this.keyspace, prefixBytes);
  }

  startImage(buffer: RecordBuffer, content: ImageContent): Image {
    return new Image(this.keyspace, buffer, content);
  }

  startStream(): ChangeStream {
    return new ChangeStream(this.keyspace);
  }

  /** Throws for bytes that are not records. */
  replay(bytes: Buffer): void {
    replayRecords(this.keyspace, bytes);
  }

  /** Carries on from the running time at which a file was written. */
  resumeClockFrom(elapsedMs: number): void {
    this.keyspace.time.resumeFrom(elapsedMs);
  }
}
