import type { MemoryAccount } from '../memory/account';
import { blockBytesFor } from '../memory/size-class';
import { ByteTable, FIRST_FREE_WORD } from '../table/byte-table';
import { INDEX_BYTES_PER_KEY, NO_SLOT } from '../table/hash-index';
import { MEMBER_PREFIX_BYTES, type Probe } from '../table/probe';

const OWNER = FIRST_FREE_WORD;
/** The owner's next link. */
const SIBLING = FIRST_FREE_WORD + 1;
const OLDER = FIRST_FREE_WORD + 2;
const NEWER = FIRST_FREE_WORD + 3;
const RECORD_WORDS = FIRST_FREE_WORD + 4;

/** The prefix of a tag's oldest link, by which the index finds it. The others' prefixes only spread them out. */
const HEAD = -1;

export const LINK_OVERHEAD_BYTES = RECORD_WORDS * 4 + INDEX_BYTES_PER_KEY;

export const linkBlockBytes = (tag: string): number => blockBytesFor(MEMBER_PREFIX_BYTES + Buffer.byteLength(tag));

export interface LinkOwners {
  firstLinkOf(owner: number): number;
  setFirstLink(owner: number, link: number): void;
}

/** A place in one tag's ring, which stays right while links come, go and move. NO_SLOT at the end. */
export interface LinkCursor {
  link: number;
}

/**
 * One link for each tag of each key. A tag is no more than the ring of its links, so it vanishes with its last key,
 * and each key pays for exactly what it holds. Adding and removing a link is O(1) in the number of keys.
 */
export class TagLinks {
  readonly table: ByteTable;
  private readonly cursors = new Set<LinkCursor>();
  private nextPrefix = 0;

  constructor(
    account: MemoryAccount,
    private readonly probe: Probe,
    private readonly owners: LinkOwners,
  ) {
    this.table = new ByteTable(RECORD_WORDS, account, 'long keys');
  }

  ownerOf(link: number): number {
    return this.table.records.get(link, OWNER);
  }

  tagsOf(owner: number): string[] {
    const tags: string[] = [];
    for (let link = this.owners.firstLinkOf(owner); link !== NO_SLOT; link = this.siblingOf(link)) {
      tags.push(this.table.keyOf(link, MEMBER_PREFIX_BYTES));
    }
    return tags;
  }

  /** Puts the tag in front of the owner's others. */
  add(owner: number, tag: string): void {
    const { table, probe } = this;
    const head = this.headOf(tag);
    this.nextPrefix = (this.nextPrefix + 1) & 0x7fffffff;
    const link = table.insert(head === NO_SLOT ? probe : probe.loadMember(this.nextPrefix, tag), 0);
    table.records.set(link, OWNER, owner);
    table.records.set(link, SIBLING, this.owners.firstLinkOf(owner));
    this.owners.setFirstLink(owner, link);
    if (head !== NO_SLOT) this.join(this.olderThan(head), link);
    this.join(link, head === NO_SLOT ? link : head);
  }

  removeAllOf(owner: number): void {
    for (let link = this.owners.firstLinkOf(owner); link !== NO_SLOT; link = this.owners.firstLinkOf(owner)) {
      this.owners.setFirstLink(owner, this.siblingOf(link));
      this.remove(link);
    }
  }

  ownerMoved(to: number): void {
    for (let link = this.owners.firstLinkOf(to); link !== NO_SLOT; link = this.siblingOf(link)) {
      this.table.records.set(link, OWNER, to);
    }
  }

  /** Starts at the newest link and goes to the oldest, so it ends however fast new ones come. */
  openCursor(tag: string): LinkCursor {
    const head = this.headOf(tag);
    const cursor = { link: head === NO_SLOT ? NO_SLOT : this.olderThan(head) };
    this.cursors.add(cursor);
    return cursor;
  }

  advance(cursor: LinkCursor): void {
    cursor.link = this.isHead(cursor.link) ? NO_SLOT : this.olderThan(cursor.link);
  }

  closeCursor(cursor: LinkCursor): void {
    this.cursors.delete(cursor);
  }

  clear(): void {
    this.table.clear();
    for (const cursor of this.cursors) cursor.link = NO_SLOT;
  }

  /** The link must be out of its owner's list already. */
  private remove(link: number): void {
    const { table } = this;
    for (const cursor of this.cursors) if (cursor.link === link) this.advance(cursor);
    let hole = link;
    if (this.isHead(link) && this.newerThan(link) !== link) {
      // The head must stay where the index finds it, so it takes over from the next link, which goes instead.
      hole = this.newerThan(link);
      table.records.set(link, OWNER, this.ownerOf(hole));
      table.records.set(link, SIBLING, this.siblingOf(hole));
      this.redirect(hole, link);
    }
    this.join(this.olderThan(hole), this.newerThan(hole));
    table.remove(hole);
    const last = table.count;
    if (hole === last) return;
    const isAlone = this.olderThan(hole) === last;
    this.join(isAlone ? hole : this.olderThan(hole), hole);
    this.join(hole, this.newerThan(hole));
    this.redirect(last, hole);
  }

  /** Points the owner's list and the cursors at the slot where a link is now. */
  private redirect(from: number, to: number): void {
    for (const cursor of this.cursors) if (cursor.link === from) cursor.link = to;
    let link = this.owners.firstLinkOf(this.ownerOf(to));
    if (link === from) {
      this.owners.setFirstLink(this.ownerOf(to), to);
      return;
    }
    while (this.siblingOf(link) !== from) link = this.siblingOf(link);
    this.table.records.set(link, SIBLING, to);
  }

  private headOf(tag: string): number {
    return this.table.index.find(this.probe.loadMember(HEAD, tag));
  }

  private isHead(link: number): boolean {
    return this.table.bytesOf(link).readInt32LE(this.table.offsetOf(link)) === HEAD;
  }

  private siblingOf(link: number): number {
    return this.table.records.get(link, SIBLING);
  }

  private olderThan(link: number): number {
    return this.table.records.get(link, OLDER);
  }

  private newerThan(link: number): number {
    return this.table.records.get(link, NEWER);
  }

  private join(older: number, newer: number): void {
    this.table.records.set(older, NEWER, newer);
    this.table.records.set(newer, OLDER, older);
  }
}
