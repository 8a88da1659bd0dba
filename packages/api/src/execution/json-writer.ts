import type { CacheError } from '@ebbcache/commands';
import type { ReplyBudget } from '@ebbcache/dispatch';

/** JSON text. When it is long it is in pieces off the heap, so that a slow reader keeps none of it there. */
export type Json = string | readonly Buffer[];

/** A place to rewind to. */
export interface Mark {
  readonly chunkCount: number;
  readonly textLength: number;
}

export const CHUNK_LENGTH = 64 * 1024;
/** Thousands of answers can be half made at once, and no quota counts this much of each. */
const MAX_PAUSED_LENGTH = 8 * 1024;

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON escapes.
const MAY_NEED_ESCAPING = /["\\\x00-\x1f\ud800-\udfff]/;

/** As JSON.stringify, which takes several times as long for a short, plain string. */
export function printString(text: string): string {
  return MAY_NEED_ESCAPING.test(text) ? JSON.stringify(text) : `"${text}"`;
}

export function byteLengthOf(json: Json): number {
  return typeof json === 'string' ? Buffer.byteLength(json) : json.reduce((sum, { length }) => sum + length, 0);
}

/** Gathers JSON text, and counts its bytes against a reply's budget. */
export class JsonWriter {
  /** What is not in a chunk yet. */
  text = '';
  private readonly chunks: Buffer[] = [];

  constructor(private readonly budget: ReplyBudget) {}

  get isEmpty(): boolean {
    return this.chunks.length === 0 && this.text === '';
  }

  get isChunkDue(): boolean {
    return this.text.length >= CHUNK_LENGTH;
  }

  /** Moves the text off the heap. Returns a refusal if the reply has become too large. */
  endChunk(): CacheError | undefined {
    const chunk = Buffer.from(this.text);
    this.chunks.push(chunk);
    this.text = '';
    return this.budget.countEncoded(chunk.length);
  }

  /** Before a pause, leaves little on the heap. Returns a refusal as `endChunk` does. */
  shrink(): CacheError | undefined {
    // Measuring the text also makes V8 join its pieces, which apart take several times the room.
    return Buffer.byteLength(this.text) > MAX_PAUSED_LENGTH ? this.endChunk() : undefined;
  }

  /** Takes in JSON that other answers carry too, with no copy. Returns a refusal as `endChunk` does. */
  writeShared(json: Json): CacheError | undefined {
    if (typeof json === 'string') {
      this.text += json;
      return undefined;
    }
    this.endChunk();
    this.chunks.push(...json);
    return this.budget.countEncoded(byteLengthOf(json));
  }

  /** What is taken back is not decoded, but for the chunk in which the place lies. */
  rewind({ chunkCount, textLength }: Mark): void {
    if (chunkCount < this.chunks.length) {
      const dropped = this.chunks.splice(chunkCount);
      this.budget.countEncoded(-byteLengthOf(dropped));
      this.text = dropped[0].toString();
    }
    this.text = this.text.slice(0, textLength);
  }

  mark(): Mark {
    return { chunkCount: this.chunks.length, textLength: this.text.length };
  }

  /** Takes over all that the other has gathered. */
  append(other: JsonWriter): void {
    if (other.chunks.length > 0) this.endChunk();
    this.chunks.push(...other.chunks);
    this.text += other.text;
  }

  finish(): Json {
    if (this.chunks.length === 0 && !this.isChunkDue) return this.text;
    this.endChunk();
    return byteLengthOf(this.chunks) < CHUNK_LENGTH ? Buffer.concat(this.chunks).toString() : this.chunks;
  }
}
