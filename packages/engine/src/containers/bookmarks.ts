import { NO_SLOT } from '../table/hash-index';

export interface Bookmark {
  slot: number;
  /** How many cursors have it, or one that was merged into it. */
  users: number;
  mergedInto?: Bookmark;
}

/** Slots that paused cursors will go on from. Cursors at one slot share one, so following a member is O(1). */
export class Bookmarks {
  private readonly bySlot = new Map<number, Bookmark>();

  get count(): number {
    return this.bySlot.size;
  }

  place(slot: number): Bookmark {
    const bookmark = this.bySlot.get(slot) ?? { slot, users: 0 };
    bookmark.users++;
    this.bySlot.set(slot, bookmark);
    return bookmark;
  }

  /** Gives it up, and returns the slot that it has come to. */
  take(placed: Bookmark): number {
    let bookmark = placed;
    while (bookmark.mergedInto) bookmark = bookmark.mergedInto;
    if (--bookmark.users === 0 && this.bySlot.get(bookmark.slot) === bookmark) this.bySlot.delete(bookmark.slot);
    return bookmark.slot;
  }

  /** `to` may be NO_SLOT. */
  move(from: number, to: number): void {
    const bookmark = this.bySlot.get(from);
    if (!bookmark) return;
    this.bySlot.delete(from);
    bookmark.slot = to;
    const other = this.bySlot.get(to);
    if (other) {
      other.users += bookmark.users;
      bookmark.mergedInto = other;
    } else if (to !== NO_SLOT) this.bySlot.set(to, bookmark);
  }

  clear(): void {
    this.bySlot.clear();
  }
}
