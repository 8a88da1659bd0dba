import { isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { type Encoding, notText, type Text } from '@ebbcache/commands';
import { CHUNK_LENGTH, type Json } from './json-writer';

/** Base64 has no padding after a multiple of three. */
const BYTES_PER_PART = 3 * 8 * 1024;

/** A stored value on its way into an answer. */
export class StoredBytes {
  constructor(
    private readonly value: Text,
    private readonly encoding: Encoding,
  ) {}

  /** Its JSON, a part at a time. Throws before the first for bytes that are to be read as text and are not. */
  *parts(): Generator<string, void> {
    const bytes = typeof this.value === 'string' ? Buffer.from(this.value) : this.value;
    const decoder = this.encoding === 'UTF8' ? new StringDecoder() : undefined;
    if (decoder && !isUtf8(bytes)) throw notText();
    let start = 0;
    do {
      const part = bytes.subarray(start, start + BYTES_PER_PART);
      const text = decoder ? JSON.stringify(decoder.write(part)).slice(1, -1) : part.toString('base64');
      const isFirst = start === 0;
      start += BYTES_PER_PART;
      yield `${isFirst ? '"' : ''}${text}${start < bytes.length ? '' : '"'}`;
    } while (start < bytes.length);
  }
}

/** A value that many answers carry. It is encoded once, by whichever of them gets to each part first. */
export class SharedBytes {
  private parts: Generator<string, void> | undefined;
  private readonly chunks: Buffer[] = [];
  private text = '';
  private failure: unknown;

  constructor(stored: StoredBytes) {
    this.parts = stored.parts();
  }

  /** Encodes one more part. Undefined until the last is done. */
  step(): Json | undefined {
    try {
      const part = this.parts?.next();
      if (part?.done) this.parts = undefined;
      else if (part) this.text += part.value;
    } catch (error) {
      this.failure = error;
    }
    if (this.failure) throw this.failure;
    if (this.text.length >= CHUNK_LENGTH || (!this.parts && this.text !== '' && this.chunks.length > 0)) {
      this.chunks.push(Buffer.from(this.text));
      this.text = '';
    }
    if (this.parts) return undefined;
    return this.chunks.length > 0 ? this.chunks : this.text;
  }
}
