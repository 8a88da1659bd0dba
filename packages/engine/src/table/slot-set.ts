import type { MemoryAccount } from '../memory/account';
import { Column } from '../memory/column';

export const SLOT_SET_BYTES_PER_KEY = 8;

const ABSENT = -1;
/** Row n holds the set's nth member, and the position of slot n among the members. */
const MEMBER = 0;
const POSITION = 1;

/** A dense subset of a table's slots, with O(1) add, remove and random pick. It has room for all of them at all times. */
export class SlotSet {
  count = 0;
  readonly rows: Column;

  constructor(account: MemoryAccount) {
    this.rows = new Column(2, account);
  }

  slotAt(position: number): number {
    return this.rows.get(position, MEMBER);
  }

  has(slot: number): boolean {
    return this.rows.get(slot, POSITION) !== ABSENT;
  }

  add(slot: number): void {
    this.place(slot, this.count++);
  }

  delete(slot: number): void {
    this.place(this.slotAt(--this.count), this.rows.get(slot, POSITION));
    this.rows.set(slot, POSITION, ABSENT);
  }

  /** The table grew by this slot. */
  slotCreated(slot: number): void {
    this.rows.fit(slot + 1);
    this.rows.set(slot, POSITION, ABSENT);
  }

  /** The table removed a slot, which is no member, and its last slot took the place. */
  slotRemoved(slot: number, last: number): void {
    if (this.has(last)) this.place(slot, this.rows.get(last, POSITION));
    this.rows.fit(last);
  }

  clear(): void {
    this.count = 0;
    this.rows.fit(0);
  }

  private place(slot: number, position: number): void {
    this.rows.set(position, MEMBER, slot);
    this.rows.set(slot, POSITION, position);
  }
}
