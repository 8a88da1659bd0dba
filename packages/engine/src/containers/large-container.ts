import type { ContainerType } from '@ebbcache/commands';
import type { ExtraDemand } from '../memory/demand';
import { NO_SLOT } from '../table/hash-index';
import { type ContainerView, type Edit, type Member, textBytesOf } from './edit';
import type { Anchor, MemberTable } from './member-table';

/** This object and its entry in the map of containers, on the JavaScript heap. */
export const CONTAINER_OVERHEAD_BYTES = 160;

/** A list's items are named by their serial numbers, so that either end, and any position, is one lookup away. */
const SERIAL_BYTES = 4;
const SERIAL_BITS = 7;

/** What a container would be after an edit. */
export interface Forecast extends ExtraDemand {
  size: number;
  textBytes: number;
}

/** A container whose members each have a block of their own, so that writing one copies no other. */
export class LargeContainer implements ContainerView, Anchor {
  first = NO_SLOT;
  last = NO_SLOT;
  size = 0;
  blockBytes = 0;
  /** Names and payloads, with a list's serial numbers. */
  private storedBytes = 0;
  private leftSerial = 0;

  constructor(
    readonly id: number,
    readonly type: ContainerType,
    private readonly members: MemberTable,
  ) {}

  get costBytes(): number {
    return this.costOf(this.size, this.blockBytes);
  }

  get textBytes(): number {
    return this.textOf(this.size, this.storedBytes);
  }

  payloadOf(name: string, _reply?: unknown): string | number | undefined {
    const slot = this.members.find(this, name);
    return slot === NO_SLOT ? undefined : this.members.payloadAt(slot);
  }

  *slice(start: number, end: number): Iterable<Member> {
    let position = start;
    if (this.type === 'LIST') {
      for (; position < end; position++) yield [this.payloadOf(serialName(this.leftSerial + position)) as string, ''];
      return;
    }
    for (const slot of this.members.slotsFrom(this, start)) {
      if (position++ >= end) return;
      yield this.members.memberAt(slot);
    }
  }

  /** Changes nothing, so that a write can be refused whole. */
  forecast(edit: Edit): Forecast {
    const { members } = this;
    let { size, blockBytes, storedBytes } = this;
    let newBlockBytes = 0;
    const takeAway = (name: string): number => {
      const slot = members.find(this, name);
      if (slot === NO_SLOT) return 0;
      size--;
      storedBytes -= members.textBytesAt(slot);
      blockBytes -= members.table.blockBytesOf(slot);
      return members.table.blockBytesOf(slot);
    };
    for (const name of this.namesRemovedBy(edit)) takeAway(name);
    for (const member of this.membersPutBy(edit)) {
      const oldBlockBytes = takeAway(member[0]);
      const bytes = textBytesOf(member);
      size++;
      storedBytes += bytes;
      blockBytes += members.blockBytesFor(bytes);
      if (members.blockBytesFor(bytes) !== oldBlockBytes) newBlockBytes += members.blockBytesFor(bytes);
    }
    return {
      size,
      textBytes: this.textOf(size, storedBytes),
      costBytes: this.costOf(size, blockBytes),
      reserveBytes: newBlockBytes + members.table.mostGrowthBytesFor(Math.max(0, size - this.size)),
    };
  }

  apply(edit: Edit): void {
    for (const name of this.namesRemovedBy(edit)) {
      const slot = this.members.find(this, name);
      if (slot !== NO_SLOT) this.removeAt(slot);
    }
    for (const [name, payload] of this.membersPutBy(edit)) this.put(name, payload);
    if (edit.op === 'trim') this.leftSerial += edit.left;
    else if (edit.op === 'push' && edit.side === 'left') this.leftSerial -= edit.items.length;
  }

  /** Appends items to another list, one at a time so that none is held twice. This one is then fit only to be dropped. */
  moveItemsTo(target: LargeContainer, start: number, count: number): void {
    for (let position = start; position < start + count; position++) {
      const slot = this.members.find(this, serialName(this.leftSerial + position));
      const item = this.members.payloadAt(slot);
      this.removeAt(slot);
      target.put(serialName(target.leftSerial + target.size), item);
    }
  }

  /** For a container that is being freed. */
  removeAny(): void {
    this.removeAt(this.first);
  }

  private namesRemovedBy(edit: Edit): readonly string[] {
    if (edit.op === 'remove') return edit.names;
    if (edit.op !== 'trim') return [];
    const rightmost = this.leftSerial + this.size - 1;
    return Array.from({ length: edit.left + edit.right }, (_, index) =>
      serialName(index < edit.left ? this.leftSerial + index : rightmost - (index - edit.left)),
    );
  }

  private membersPutBy(edit: Edit): readonly Member[] {
    if (edit.op === 'put') return edit.members;
    if (edit.op !== 'push') return [];
    return edit.items.map((item, index) => [
      serialName(edit.side === 'left' ? this.leftSerial - 1 - index : this.leftSerial + this.size + index),
      item,
    ]);
  }

  private put(name: string, payload: string | number): void {
    const found = this.members.find(this, name);
    if (found !== NO_SLOT) this.count(found, -1);
    this.count(this.members.put(this, found, payload), 1);
  }

  private removeAt(slot: number): void {
    this.count(slot, -1);
    this.members.remove(slot);
  }

  private count(slot: number, sign: 1 | -1): void {
    this.size += sign;
    this.storedBytes += sign * this.members.textBytesAt(slot);
    this.blockBytes += sign * this.members.table.blockBytesOf(slot);
  }

  private costOf(size: number, blockBytes: number): number {
    return CONTAINER_OVERHEAD_BYTES + size * this.members.overheadBytes + blockBytes;
  }

  private textOf(size: number, storedBytes: number): number {
    return storedBytes - (this.type === 'LIST' ? size * SERIAL_BYTES : 0);
  }
}

/** Four ASCII characters. Serial numbers wrap at 2^28, which is why a container holds fewer members than that. */
function serialName(serial: number): string {
  const digit = (place: number): number => (serial >> (place * SERIAL_BITS)) & ((1 << SERIAL_BITS) - 1);
  return String.fromCharCode(digit(0), digit(1), digit(2), digit(3));
}

export const MAX_MEMBERS = 2 ** (SERIAL_BYTES * SERIAL_BITS) - 1;
