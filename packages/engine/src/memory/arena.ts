import type { MemoryAccount } from './account';
import { BLOCK_HEADER_BYTES, Page } from './page';
import { BLOCK_BITS, blockBytesFor, SizeClass } from './size-class';

const BLOCK_MASK = (1 << BLOCK_BITS) - 1;
const MAX_PAGES = 1 << (31 - BLOCK_BITS);
/** Kept for compaction and for overwrites that shrink, which cannot be refused. */
const SPARE_PAGE_IDS = 4096;

/**
 * A slab allocator for the bytes of keys and values. An address is (page, block) in 31 bits. Each block names its
 * owner, so a page can be emptied into others and given back. Allocating and freeing are O(1).
 */
export class Arena {
  /** Bytes in blocks that are reserved and not in use. */
  freeBytes = 0;
  private pages: (Page | undefined)[] = [];
  private unusedPageIds: number[] = [];
  private readonly classes = new Map<number, SizeClass>();

  constructor(
    private readonly account: MemoryAccount,
    private readonly onRelocated: (owner: number, address: number) => void,
  ) {}

  pageOf(address: number): Page {
    return this.pages[address >>> BLOCK_BITS] as Page;
  }

  /** Where the payload starts in its page. A multiple of 4. */
  offsetOf(page: Page, address: number): number {
    return (address & BLOCK_MASK) * page.blockBytes + BLOCK_HEADER_BYTES;
  }

  ownerOf(address: number): number {
    return this.pageOf(address).ownerOf(address & BLOCK_MASK);
  }

  setOwner(address: number, owner: number): void {
    this.pageOf(address).setOwner(address & BLOCK_MASK, owner);
  }

  /** The least that allocating this payload would have to reserve. */
  growthBytesFor(payloadBytes: number): number {
    const blockBytes = blockBytesFor(payloadBytes);
    if (this.classes.get(blockBytes)?.freeBlocks) return 0;
    const hasPageIds = this.pages.length - this.unusedPageIds.length < MAX_PAGES - SPARE_PAGE_IDS;
    return hasPageIds ? blockBytes : Number.POSITIVE_INFINITY;
  }

  allocate(payloadBytes: number, owner: number): number {
    const blockBytes = blockBytesFor(payloadBytes);
    let sizeClass = this.classes.get(blockBytes);
    if (!sizeClass) {
      sizeClass = new SizeClass(blockBytes);
      this.classes.set(blockBytes, sizeClass);
    }
    if (sizeClass.freeBlocks === 0) this.addPage(sizeClass, sizeClass.nextPageBlocks(this.account.headroomBytes));
    return this.takeBlock(sizeClass, owner);
  }

  free(address: number): void {
    const page = this.pageOf(address);
    const sizeClass = this.classes.get(page.blockBytes) as SizeClass;
    if (page.liveBlocks === page.capacity) sizeClass.open(page);
    this.giveBlock(sizeClass, page, address & BLOCK_MASK);
    if (page.liveBlocks > 0) return;
    sizeClass.close(page);
    this.dropPage(sizeClass, page);
  }

  /** Gives back a page whose blocks fit into the gaps of others. False if there is none. */
  mergePages(): boolean {
    for (const sizeClass of this.classes.values()) {
      // Spares the search while the gaps are smaller than an average page.
      if (sizeClass.freeBlocks * sizeClass.pageCount < sizeClass.liveBlocks + sizeClass.freeBlocks) continue;
      const page = sizeClass.emptiestPage();
      if (sizeClass.freeBlocks < page.capacity) continue;
      this.evacuate(sizeClass, page);
      return true;
    }
    return false;
  }

  /** Gives back free blocks however few they are, at the cost of copying a page. False if there are none. */
  squeeze(): boolean {
    let worst: SizeClass | undefined;
    for (const sizeClass of this.classes.values()) {
      const freeBytes = sizeClass.freeBlocks * sizeClass.blockBytes;
      if (freeBytes > (worst ? worst.freeBlocks * worst.blockBytes : 0)) worst = sizeClass;
    }
    if (worst) this.evacuate(worst, worst.emptiestPage());
    return worst !== undefined;
  }

  clear(): void {
    for (const page of this.livePages()) {
      this.account.add(-page.sizeBytes);
      page.release();
    }
    this.pages = [];
    this.unusedPageIds = [];
    this.classes.clear();
    this.freeBytes = 0;
  }

  livePages(): Page[] {
    return this.pages.filter((page) => page !== undefined);
  }

  private evacuate(sizeClass: SizeClass, page: Page): void {
    sizeClass.close(page);
    const homelessBlocks = page.capacity - sizeClass.freeBlocks;
    if (homelessBlocks > 0) this.addPage(sizeClass, homelessBlocks);
    for (let block = 0; page.liveBlocks > 0; block++) {
      if (!page.isLive(block)) continue;
      const owner = page.ownerOf(block);
      const address = this.takeBlock(sizeClass, owner);
      const start = block * page.blockBytes;
      page.bytes.copy(
        this.pageOf(address).bytes,
        (address & BLOCK_MASK) * page.blockBytes,
        start,
        start + page.blockBytes,
      );
      this.giveBlock(sizeClass, page, block);
      this.onRelocated(owner, address);
    }
    this.dropPage(sizeClass, page);
  }

  private takeBlock(sizeClass: SizeClass, owner: number): number {
    const page = sizeClass.openPages[sizeClass.openPages.length - 1];
    const block = page.take(owner);
    if (page.liveBlocks === page.capacity) sizeClass.close(page);
    sizeClass.liveBlocks++;
    sizeClass.freeBlocks--;
    this.freeBytes -= page.blockBytes;
    return (page.id << BLOCK_BITS) | block;
  }

  private giveBlock(sizeClass: SizeClass, page: Page, block: number): void {
    page.give(block);
    sizeClass.liveBlocks--;
    sizeClass.freeBlocks++;
    this.freeBytes += page.blockBytes;
  }

  private addPage(sizeClass: SizeClass, capacity: number): void {
    const page = new Page(this.unusedPageIds.pop() ?? this.pages.length, sizeClass.blockBytes, capacity);
    this.pages[page.id] = page;
    sizeClass.open(page);
    sizeClass.pageCount++;
    sizeClass.freeBlocks += capacity;
    this.freeBytes += page.sizeBytes;
    this.account.add(page.sizeBytes);
  }

  private dropPage(sizeClass: SizeClass, page: Page): void {
    this.pages[page.id] = undefined;
    this.unusedPageIds.push(page.id);
    sizeClass.freeBlocks -= page.capacity;
    if (--sizeClass.pageCount === 0) this.classes.delete(sizeClass.blockBytes);
    this.freeBytes -= page.sizeBytes;
    this.account.add(-page.sizeBytes);
    page.release();
  }
}
