import { allocateBuffer, releaseBuffer } from './buffers';

/** Each block starts with one word: its owner if in use, or else the next free block, stored negative. */
export const BLOCK_HEADER_BYTES = 4;

const NO_BLOCK = -1;

/** One buffer, cut into blocks of one size. */
export class Page {
  readonly bytes: Buffer;
  readonly words: Int32Array;
  liveBlocks = 0;
  /** Its place in its size class's list of pages with room, or -1. */
  openPosition = -1;
  private readonly buffer: ArrayBuffer;
  private firstFreed = NO_BLOCK;
  private firstUntouched = 0;

  constructor(
    readonly id: number,
    readonly blockBytes: number,
    readonly capacity: number,
  ) {
    const size = this.sizeBytes;
    this.buffer = allocateBuffer(size);
    this.bytes = Buffer.from(this.buffer, 0, size);
    this.words = new Int32Array(this.buffer, 0, size / 4);
  }

  get sizeBytes(): number {
    return this.blockBytes * this.capacity;
  }

  take(owner: number): number {
    let block = this.firstFreed;
    if (block === NO_BLOCK) block = this.firstUntouched++;
    else this.firstFreed = -2 - this.ownerOf(block);
    this.setOwner(block, owner);
    this.liveBlocks++;
    return block;
  }

  give(block: number): void {
    this.setOwner(block, -2 - this.firstFreed);
    this.firstFreed = block;
    this.liveBlocks--;
  }

  isLive(block: number): boolean {
    return block < this.firstUntouched && this.ownerOf(block) >= 0;
  }

  ownerOf(block: number): number {
    return this.words[(block * this.blockBytes) >>> 2];
  }

  setOwner(block: number, owner: number): void {
    this.words[(block * this.blockBytes) >>> 2] = owner;
  }

  release(): void {
    releaseBuffer(this.buffer);
  }
}
