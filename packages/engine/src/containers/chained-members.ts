import type { MemoryAccount } from '../memory/account';
import { FIRST_FREE_WORD } from '../table/byte-table';
import type { Probe } from '../table/probe';
import { type Anchor, linkToAnchor, MemberTable } from './member-table';

const PREVIOUS = FIRST_FREE_WORD;
const NEXT = FIRST_FREE_WORD + 1;

/** The members of hashes, sets and lists, each container's in a ring through its anchor, oldest first. */
export class ChainedMembers extends MemberTable {
  constructor(account: MemoryAccount, probe: Probe, anchors: ReadonlyMap<number, Anchor>) {
    super(FIRST_FREE_WORD + 2, account, probe, anchors);
  }

  payloadAt(slot: number): string {
    return this.table.valueAt(slot);
  }

  *slotsFrom(anchor: Anchor, position: number): Iterable<number> {
    for (let slot = anchor.first, passed = 0; slot >= 0; slot = this.table.records.get(slot, NEXT)) {
      if (passed++ >= position) yield slot;
    }
  }

  protected attach(anchor: Anchor, slot: number, payload: string | number, isNew: boolean): void {
    if (typeof payload === 'string' && payload !== '') this.table.writeValue(slot, payload);
    if (!isNew) return;
    this.join(anchor.last < 0 ? linkToAnchor(anchor) : anchor.last, slot);
    this.join(slot, linkToAnchor(anchor));
  }

  protected detach(slot: number): void {
    this.join(this.table.records.get(slot, PREVIOUS), this.table.records.get(slot, NEXT));
  }

  protected moved(_from: number, to: number): void {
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
