import type { ContainerType, ReplyMeter, StoredMember, Text } from '@ebbcache/commands';
import type { ExtraDemand } from '../memory/demand';
import { NO_SLOT } from '../table/hash-index';
import { type ContainerView, countedBytes, type Edit, type Member, textBytesOf } from './edit';
import type { Anchor, MemberTable } from './member-table';
import { SERIAL_BYTES, serialName } from './serials';
import type { UndoLog } from './undo-log';

/** This object and its entry in the map of containers, on the JavaScript heap. */
export const CONTAINER_OVERHEAD_BYTES = 160;

/** A trim needs no room, and so no forecast. */
export type MemberEdit = Exclude<Edit, { op: 'trim' }>;

/** What a container would be after an edit. */
export interface Forecast extends ExtraDemand {
  size: number;
  textBytes: number;
}

/** A container whose members each have a block of their own, so that writing one copies no other. */
export class LargeContainer implements ContainerView, Anchor {
  first = NO_SLOT;
  last = NO_SLOT;
  /** Its members, and a list's trimmed items that are not yet freed. The bytes are of all these too. */
  storedCount = 0;
  blockBytes = 0;
  textBytes = 0;
  isDropped = false;
  /** That of a list's first item. */
  leftSerial = 0;
  /** Trimmed items keep their serial numbers, right beside the list's ends, so a push overwrites them. */
  private trimmedLeft = 0;
  private trimmedRight = 0;

  constructor(
    readonly id: number,
    readonly type: ContainerType,
    readonly members: MemberTable,
    private readonly undoLog: UndoLog,
  ) {}

  get size(): number {
    return this.storedCount - this.trimmedLeft - this.trimmedRight;
  }

  get costBytes(): number {
    return this.costOf(this.storedCount, this.blockBytes);
  }

  payloadOf(name: string, reply?: ReplyMeter): Text | number | undefined {
    const slot = this.members.find(this, name);
    if (slot === NO_SLOT) return undefined;
    reply?.reserve(this.members.table.valueBytesOf(slot));
    return this.members.storedPayloadAt(slot);
  }

  *read(start: number, end: number, reply?: ReplyMeter): Iterable<StoredMember> {
    for (const slot of this.slotsOf(start, end)) {
      reply?.reserve(this.memberBytesAt(slot));
      yield this.storedAt(slot);
    }
  }

  /** As `read`, with all text decoded. */
  *slice(start: number, end: number): Iterable<Member> {
    for (const slot of this.slotsOf(start, end)) {
      yield this.type === 'LIST' ? [this.members.table.valueAt(slot), ''] : this.members.memberAt(slot);
    }
  }

  storedAt(slot: number): StoredMember {
    const { members } = this;
    return this.type === 'LIST'
      ? [members.table.valueTextAt(slot), '']
      : [members.nameAt(slot), members.storedPayloadAt(slot)];
  }

  memberBytesAt(slot: number): number {
    return this.members.textBytesAt(slot) - this.serialBytes;
  }

  /** Changes nothing, so that a write can be refused whole. */
  forecast(edit: MemberEdit): Forecast {
    const { members } = this;
    let { storedCount, blockBytes, textBytes } = this;
    let newBlockBytes = 0;
    const takeAway = (name: string): number => {
      const slot = members.find(this, name);
      if (slot === NO_SLOT) return 0;
      storedCount--;
      textBytes -= countedBytes(this.memberBytesAt(slot));
      blockBytes -= members.table.blockBytesOf(slot);
      return members.table.blockBytesOf(slot);
    };
    if (edit.op === 'remove') for (const name of edit.names) takeAway(name);
    for (const member of this.membersPutBy(edit)) {
      const oldBlockBytes = takeAway(member[0]);
      const bytes = textBytesOf(member);
      storedCount++;
      textBytes += countedBytes(bytes - this.serialBytes);
      blockBytes += members.blockBytesFor(bytes);
      if (members.blockBytesFor(bytes) !== oldBlockBytes) newBlockBytes += members.blockBytesFor(bytes);
    }
    return {
      size: edit.op === 'push' ? this.size + edit.items.length : storedCount,
      textBytes,
      costBytes: this.costOf(storedCount, blockBytes),
      reserveBytes: newBlockBytes + members.table.mostGrowthBytesFor(Math.max(0, storedCount - this.storedCount)),
    };
  }

  apply(edit: MemberEdit): void {
    if (edit.op === 'remove') for (const name of edit.names) this.remove(name);
    for (const [name, payload] of this.membersPutBy(edit)) this.put(name, payload);
    if (edit.op !== 'push') return;
    if (edit.side === 'right') this.trimmedRight = Math.max(0, this.trimmedRight - edit.items.length);
    else {
      this.trimmedLeft = Math.max(0, this.trimmedLeft - edit.items.length);
      this.leftSerial -= edit.items.length;
    }
  }

  /** O(1). The items stay stored until `freeTrimmed` reaches them. */
  trim(left: number, right: number): void {
    this.leftSerial += left;
    this.trimmedLeft += left;
    this.trimmedRight += right;
  }

  /** From the outside in. Returns how many. */
  freeTrimmed(maxItems: number): number {
    const endSerial = this.leftSerial + this.size;
    const count = Math.min(maxItems, this.trimmedLeft + this.trimmedRight);
    for (let freed = 0; freed < count; freed++) {
      this.remove(
        serialName(this.trimmedLeft > 0 ? this.leftSerial - this.trimmedLeft-- : endSerial + --this.trimmedRight),
      );
    }
    return count;
  }

  /** Appends items to another list, one at a time so that none is held twice. This one is then fit only to be dropped. */
  moveItemsTo(target: LargeContainer, start: number, count: number): void {
    for (const slot of this.slotsOf(start, start + count)) {
      const item = this.members.storedPayloadAt(slot);
      this.erase(slot);
      target.put(serialName(target.leftSerial + target.size), item);
    }
  }

  /** For a container that is being freed. */
  removeAny(): void {
    this.erase(this.first);
  }

  private get serialBytes(): number {
    return this.type === 'LIST' ? SERIAL_BYTES : 0;
  }

  private *slotsOf(start: number, end: number): Iterable<number> {
    let position = start;
    if (this.type === 'LIST') {
      for (; position < end; position++) yield this.members.find(this, serialName(this.leftSerial + position));
      return;
    }
    for (const slot of this.members.slotsFrom(this, start)) {
      if (position++ >= end) return;
      yield slot;
    }
  }

  private membersPutBy(edit: MemberEdit): readonly Member[] {
    if (edit.op === 'put') return edit.members;
    if (edit.op !== 'push') return [];
    return edit.items.map((item, index) => [
      serialName(edit.side === 'left' ? this.leftSerial - 1 - index : this.leftSerial + this.size + index),
      item,
    ]);
  }

  private put(name: string, payload: Text | number): void {
    const found = this.members.find(this, name);
    if (found !== NO_SLOT) {
      if (this.type === 'SET') return;
      this.logUndo(found, false);
      this.count(found, -1);
    }
    const slot = this.members.put(this, found, payload);
    this.count(slot, 1);
    // A read of a list goes by serial numbers that existed, and so never meets a new one.
    if (found === NO_SLOT && this.type !== 'LIST') this.logUndo(slot, true);
  }

  private remove(name: string): void {
    const slot = this.members.find(this, name);
    if (slot === NO_SLOT) return;
    this.logUndo(slot, false);
    this.erase(slot);
  }

  private erase(slot: number): void {
    this.count(slot, -1);
    this.members.remove(slot);
  }

  private logUndo(slot: number, isNew: boolean): void {
    const { id, members, undoLog } = this;
    if (!undoLog.isWatching(id)) return;
    undoLog.add({
      containerId: id,
      name: members.rawNameAt(slot),
      payload: isNew ? undefined : members.storedPayloadAt(slot),
    });
  }

  private count(slot: number, sign: 1 | -1): void {
    this.storedCount += sign;
    this.textBytes += sign * countedBytes(this.memberBytesAt(slot));
    this.blockBytes += sign * this.members.table.blockBytesOf(slot);
  }

  private costOf(storedCount: number, blockBytes: number): number {
    return CONTAINER_OVERHEAD_BYTES + storedCount * this.members.overheadBytes + blockBytes;
  }
}
