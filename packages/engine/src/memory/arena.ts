import type { MemoryAccount } from './account';
import { BLOCK_HEADER_BYTES, Page } from './page';
import { BLOCK_BITS, blockBytesFor, SizeClass } from './size-class';

const BLOCK_MASK = (1 << BLOCK_BITS) - 1;
const MAX_PAGES = 1 << (31 - BLOCK_BITS);
/** Kept for compaction and for overwrites that shrink, which cannot be refused. */
const SPARE_PAGE_IDS = 4096;
const ALL_BLOCKS = Number.POSITIVE_INFINITY;
/** Moving a block, however small, takes about as long as copying this much. */
const COST_OF_A_MOVE_BYTES = 1024;

/**
 * A slab allocator for the bytes of keys and values. An address is (page, block) in 31 bits. Each block names its
 * owner, so a page can be emptied into others and given back. Allocating and freeing are O(1).
 */
export class Arena {
  /** Bytes in blocks that are reserved and not in use. */
  freeBytes = 0;
  liveBytes = 0;
  /** A page that is being emptied, and takes no new block. */
  private draining: Page | undefined;
  private drainedBlocks = 0;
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
    const sizeClass = this.classOf(page);
    if (page !== this.draining) {
      if (page.liveBlocks === page.capacity) sizeClass.open(page);
      sizeClass.freeBlocks++;
    }
    page.give(address & BLOCK_MASK);
    sizeClass.liveBlocks--;
    this.liveBytes -= page.blockBytes;
    this.freeBytes += page.blockBytes;
    if (page.liveBlocks === 0) this.dropPage(sizeClass, page);
  }

  /** Gives back a page whose blocks fit into the gaps of others. False if there is none. */
  mergePages(): boolean {
    if (this.draining) return this.drain(ALL_BLOCKS);
    for (const sizeClass of this.classes.values()) {
      // Spares the search while the gaps are smaller than an average page.
      if (sizeClass.freeBlocks * sizeClass.pageCount < sizeClass.liveBlocks + sizeClass.freeBlocks) continue;
      const page = sizeClass.emptiestPage();
      if (sizeClass.freeBlocks < page.capacity) continue;
      this.startDraining(page);
      return this.drain(ALL_BLOCKS);
    }
    return false;
  }

  /**
   * Moves blocks out of the page that wastes most, up to a number of bytes, and gives the page back once it is empty.
   * False if no block is free.
   */
  compact(maxBytes: number = ALL_BLOCKS): boolean {
    if (!this.draining) {
      let worst: SizeClass | undefined;
      for (const sizeClass of this.classes.values()) {
        if (sizeClass.freeBlocks * sizeClass.blockBytes > (worst ? worst.freeBlocks * worst.blockBytes : 0))
          worst = sizeClass;
      }
      if (!worst) return false;
      this.startDraining(worst.emptiestPage());
    }
    return this.drain(maxBytes);
  }

  get isDraining(): boolean {
    return this.draining !== undefined;
  }

  clear(): void {
    for (const page of this.livePages()) {
      this.account.add(-page.sizeBytes);
      page.release();
    }
    this.pages = [];
    this.unusedPageIds = [];
    this.classes.clear();
    this.draining = undefined;
    this.liveBytes = 0;
    this.freeBytes = 0;
  }

  livePages(): Page[] {
    return this.pages.filter((page) => page !== undefined);
  }

  private classOf(page: Page): SizeClass {
    return this.classes.get(page.blockBytes) as SizeClass;
  }

  private startDraining(page: Page): void {
    const sizeClass = this.classOf(page);
    sizeClass.close(page);
    sizeClass.freeBlocks -= page.capacity - page.liveBlocks;
    this.draining = page;
    this.drainedBlocks = 0;
  }

  private drain(maxBytes: number): true {
    const page = this.draining as Page;
    const sizeClass = this.classOf(page);
    const { blockBytes } = page;
    for (let movedBytes = 0; movedBytes < maxBytes && this.draining; ) {
      const block = this.drainedBlocks++;
      if (!page.isLive(block)) continue;
      // No larger than needed, so that compacting makes no new gap.
      if (sizeClass.freeBlocks === 0) this.addPage(sizeClass, page.liveBlocks);
      const owner = page.ownerOf(block);
      const address = this.takeBlock(sizeClass, owner);
      page.bytes.copy(
        this.pageOf(address).bytes,
        (address & BLOCK_MASK) * blockBytes,
        block * blockBytes,
        (block + 1) * blockBytes,
      );
      this.free((page.id << BLOCK_BITS) | block);
      this.onRelocated(owner, address);
      movedBytes += blockBytes + COST_OF_A_MOVE_BYTES;
    }
    return true;
  }

  private takeBlock(sizeClass: SizeClass, owner: number): number {
    const page = sizeClass.openPages[sizeClass.openPages.length - 1];
    const block = page.take(owner);
    if (page.liveBlocks === page.capacity) sizeClass.close(page);
    sizeClass.liveBlocks++;
    sizeClass.freeBlocks--;
    this.liveBytes += page.blockBytes;
    this.freeBytes -= page.blockBytes;
    return (page.id << BLOCK_BITS) | block;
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
    if (page === this.draining) this.draining = undefined;
    else {
      sizeClass.close(page);
      sizeClass.freeBlocks -= page.capacity;
    }
    if (--sizeClass.pageCount === 0) this.classes.delete(sizeClass.blockBytes);
    this.freeBytes -= page.sizeBytes;
    this.account.add(-page.sizeBytes);
    page.release();
  }
}
