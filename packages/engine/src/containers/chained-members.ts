import type { Text } from '@ebbcache/commands';
import type { MemoryAccount } from '../memory/account';
import { FIRST_FREE_WORD } from '../table/byte-table';
import { NO_SLOT } from '../table/hash-index';
import type { Probe } from '../table/probe';
import { type Bookmark, Bookmarks } from './bookmarks';
import { type Anchor, linkToAnchor, type MemberCursor, MemberTable } from './member-table';

const PREVIOUS = FIRST_FREE_WORD;
const NEXT = FIRST_FREE_WORD + 1;

/** The members of hashes, sets and lists, each container's in a ring through its anchor, oldest first. */
export class ChainedMembers extends MemberTable {
  readonly bookmarks = new Bookmarks();

  constructor(account: MemoryAccount, probe: Probe, anchors: ReadonlyMap<number, Anchor>) {
    super(FIRST_FREE_WORD + 2, account, probe, anchors);
  }

  payloadAt(slot: number): string {
    return this.table.valueAt(slot);
  }

  storedPayloadAt(slot: number): Text {
    return this.table.valueTextAt(slot);
  }

  /** At the oldest member. */
  openCursor(anchor: Anchor): MemberCursor {
    return new ChainCursor(this, anchor.first);
  }

  slotAfter(slot: number): number {
    return Math.max(NO_SLOT, this.table.records.get(slot, NEXT));
  }

  *slotsFrom(anchor: Anchor, position: number): Iterable<number> {
    for (let slot = anchor.first, passed = 0; slot >= 0; slot = this.slotAfter(slot)) {
      if (passed++ >= position) yield slot;
    }
  }

  protected attach(anchor: Anchor, slot: number, payload: Text | number, isNew: boolean): void {
    if (typeof payload !== 'number' && payload !== '') this.table.writeValue(slot, payload);
    if (!isNew) return;
    this.join(anchor.last < 0 ? linkToAnchor(anchor) : anchor.last, slot);
    this.join(slot, linkToAnchor(anchor));
  }

  protected detach(slot: number): void {
    this.bookmarks.move(slot, this.slotAfter(slot));
    this.join(this.table.records.get(slot, PREVIOUS), this.table.records.get(slot, NEXT));
  }

  protected moved(from: number, to: number): void {
    this.bookmarks.move(from, to);
    this.join(this.table.records.get(to, PREVIOUS), to);
    this.join(to, this.table.records.get(to, NEXT));
  }

  private join(previous: number, next: number): void {
    if (previous < 0) this.anchorOf(previous).first = next;
    else this.table.records.set(previous, NEXT, next);
    if (next < 0) this.anchorOf(next).last = previous;
    else this.table.records.set(next, PREVIOUS, previous);
  }
}

class ChainCursor implements MemberCursor {
  private bookmark: Bookmark | undefined;

  constructor(
    private readonly members: ChainedMembers,
    public slot: number,
  ) {}

  advance(): void {
    this.slot = this.members.slotAfter(this.slot);
  }

  pause(): void {
    if (this.slot !== NO_SLOT) this.bookmark = this.members.bookmarks.place(this.slot);
  }

  resume(): void {
    if (this.bookmark) this.slot = this.members.bookmarks.take(this.bookmark);
    this.bookmark = undefined;
  }

  close(): void {
    this.resume();
  }
}
