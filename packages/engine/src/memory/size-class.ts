import { BLOCK_HEADER_BYTES, type Page } from './page';

export const BLOCK_BITS = 14;
const MAX_PAGE_BLOCKS = 1 << BLOCK_BITS;
const MIN_PAGE_BYTES = 512;
const MAX_PAGE_BYTES = 4 * 1024 * 1024;

/** The block that holds a payload: sixteen sizes to each doubling, in steps of 8 bytes to 4 KiB. */
export function blockBytesFor(payloadBytes: number): number {
  const bytes = payloadBytes + BLOCK_HEADER_BYTES;
  const stepBits = Math.min(12, Math.max(3, 27 - Math.clz32(bytes - 1)));
  return (((bytes - 1) >>> stepBits) + 1) << stepBits;
}

/** The pages of one block size. */
export class SizeClass {
  pageCount = 0;
  liveBlocks = 0;
  /** Those in the open pages. */
  freeBlocks = 0;
  readonly openPages: Page[] = [];

  constructor(readonly blockBytes: number) {}

  /** A new page adds an eighth to the class, so that a small cache stays small and a large one has few pages. */
  nextPageBlocks(headroomBytes: number): number {
    const wantedBytes = Math.max(MIN_PAGE_BYTES, (this.liveBlocks * this.blockBytes) / 8);
    // Past the ceiling, as while loading, pages of one block would only use up the addresses.
    const allowedBytes = headroomBytes < this.blockBytes ? MAX_PAGE_BYTES : Math.min(MAX_PAGE_BYTES, headroomBytes);
    const blocks = Math.floor(Math.min(wantedBytes, allowedBytes) / this.blockBytes);
    return Math.min(MAX_PAGE_BLOCKS, Math.max(1, blocks));
  }

  open(page: Page): void {
    page.openPosition = this.openPages.push(page) - 1;
  }

  close(page: Page): void {
    const last = this.openPages.pop() as Page;
    if (last !== page) {
      this.openPages[page.openPosition] = last;
      last.openPosition = page.openPosition;
    }
    page.openPosition = -1;
  }

  /** The class must have a free block. */
  emptiestPage(): Page {
    return this.openPages.reduce((best, page) =>
      page.liveBlocks / page.capacity < best.liveBlocks / best.capacity ? page : best,
    );
  }
}
