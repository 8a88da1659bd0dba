import type { MemoryAccount } from './account';
import { allocateBuffer, releaseBuffer } from './buffers';

const CHUNK_BITS = 12;
const CHUNK_ROWS = 1 << CHUNK_BITS;
const ROW_MASK = CHUNK_ROWS - 1;
const MIN_ROWS = 8;

function grown(capacity: number): number {
  return Math.max(MIN_ROWS, capacity + Math.min(capacity, CHUNK_ROWS));
}

/**
 * Rows of 32-bit words, held in chunks so that growing copies at most one small chunk. The first chunk doubles up to
 * the full size, so that a few rows cost a few bytes. In a row of an even width, a pair of words can hold a float.
 */
export class Column {
  private capacity = 0;
  private readonly words: Int32Array<ArrayBuffer>[] = [];
  private readonly floats: Float64Array[] = [];

  constructor(
    private readonly rowWords: number,
    private readonly account: MemoryAccount,
  ) {}

  get sizeBytes(): number {
    return this.capacity * this.rowWords * 4;
  }

  get(row: number, word: number): number {
    return this.words[row >>> CHUNK_BITS][(row & ROW_MASK) * this.rowWords + word];
  }

  set(row: number, word: number, value: number): void {
    this.words[row >>> CHUNK_BITS][(row & ROW_MASK) * this.rowWords + word] = value;
  }

  add(row: number, word: number, amount: number): void {
    this.words[row >>> CHUNK_BITS][(row & ROW_MASK) * this.rowWords + word] += amount;
  }

  getFloat(row: number, evenWord: number): number {
    return this.floats[row >>> CHUNK_BITS][((row & ROW_MASK) * this.rowWords + evenWord) >>> 1];
  }

  setFloat(row: number, evenWord: number, value: number): void {
    this.floats[row >>> CHUNK_BITS][((row & ROW_MASK) * this.rowWords + evenWord) >>> 1] = value;
  }

  copyRow(from: number, to: number): void {
    const source = this.words[from >>> CHUNK_BITS];
    const target = this.words[to >>> CHUNK_BITS];
    const sourceStart = (from & ROW_MASK) * this.rowWords;
    const targetStart = (to & ROW_MASK) * this.rowWords;
    for (let word = 0; word < this.rowWords; word++) target[targetStart + word] = source[sourceStart + word];
  }

  /** What holding this many rows would reserve. */
  growthBytesFor(rows: number): number {
    let { capacity } = this;
    while (capacity < rows) capacity = grown(capacity);
    return (capacity - this.capacity) * this.rowWords * 4;
  }

  /** Holds at least this many rows. Shrinks late, so that a count that wavers does not reallocate. */
  fit(rows: number): void {
    while (rows > this.capacity) this.resize(grown(this.capacity));
    if (rows === 0) this.resize(0);
    else if (this.capacity > CHUNK_ROWS) {
      if (rows <= this.capacity - CHUNK_ROWS * 1.5) this.resize(this.capacity - CHUNK_ROWS);
    } else if (this.capacity > MIN_ROWS && rows <= this.capacity / 4) this.resize(this.capacity / 2);
  }

  private resize(capacity: number): void {
    const chunkCount = Math.ceil(capacity / CHUNK_ROWS);
    const chunkWords = Math.min(capacity, CHUNK_ROWS) * this.rowWords;
    const old: Int32Array | undefined = this.words[chunkCount - 1];
    if (chunkCount > 0 && old?.length !== chunkWords) {
      const chunk = new Int32Array(allocateBuffer(chunkWords * 4), 0, chunkWords);
      if (old) chunk.set(old.subarray(0, chunkWords));
      this.words[chunkCount - 1] = chunk;
      this.floats[chunkCount - 1] = new Float64Array(chunk.buffer, 0, chunkWords / 2);
    }
    for (const { buffer } of this.words.splice(chunkCount)) releaseBuffer(buffer);
    this.floats.length = chunkCount;
    this.account.add((capacity - this.capacity) * this.rowWords * 4);
    this.capacity = capacity;
  }
}
