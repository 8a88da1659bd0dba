import type { Sliced, Text } from '@ebbcache/commands';
import { WORK } from '../step-budget';
import { NO_SLOT } from '../table/hash-index';
import type { ChainedMembers } from './chained-members';
import type { LongRead } from './long-read';
import { rawNameOf, textOfRawName } from './member-table';
import { MinHeap } from './min-heap';
import { serialName, serialsFrom } from './serials';
import type { SortedMembers, SortKey } from './sorted-members';

// How each kind of container is walked, and put back to what it was when a long read began.

/** A list's items keep their serial numbers, so each is either still there or in `before`. */
export function* gatherList(read: LongRead, start: number, end: number): Sliced<void> {
  const { container: list, before, budget } = read;
  const endSerial = list.leftSerial + end;
  for (let serial = list.leftSerial + start; serial < endSerial; serial++) {
    if (budget.isSpent) yield* read.pause(undefined, ({ name }) => serialsFrom(serial, name) < endSerial - serial);
    const name = serialName(serial);
    const old = before.get(name);
    if (old === undefined) read.addAt(list.members.find(list, name));
    else read.add([old as Text, '']);
  }
}

/**
 * All of a hash or a set. A change does not tell whether the walk had passed its member, so changed names are taken
 * out of the copy afterwards, and their old values are added.
 */
export function* gatherChain(read: LongRead): Sliced<void> {
  const { container, before, budget } = read;
  const cursor = (container.members as ChainedMembers).openCursor(container);
  try {
    // New members join at the end, so this many visits meet all that were there.
    for (let visitsLeft = container.size; visitsLeft > 0 && cursor.slot !== NO_SLOT; visitsLeft--) {
      read.addAt(cursor.slot);
      cursor.advance();
      if (budget.isSpent) yield* read.pause(cursor, () => true);
    }
  } finally {
    cursor.close();
  }
  read.stopWatching();
  if (before.size === 0) return;
  for (const member of read.takeMembers()) {
    budget.spend(WORK.member + member[0].length * WORK.perGatheredByte);
    if (!before.has(rawNameOf(member[0]))) read.add(member);
    if (budget.isSpent) yield;
  }
  for (const [name, payload] of before) {
    budget.spend(WORK.hop);
    if (payload !== undefined) read.add([textOfRawName(name), payload]);
    if (budget.isSpent) yield;
  }
}

/** From one rank to another, in either direction. Changed members are skipped, and merged in at their old places. */
export function* gatherSorted(read: LongRead, firstRank: number, lastRank: number): Sliced<void> {
  const { container, before, budget } = read;
  const members = container.members as SortedMembers;
  const cursor = members.openCursor(container, firstRank, lastRank);
  const displaced = new MinHeap<SortKey>((a, b) => cursor.comesBefore(a, b));
  while (cursor.slot !== NO_SLOT || displaced.first) {
    const { slot } = cursor;
    const old = displaced.first;
    const current = slot !== NO_SLOT && before.size > 0 ? members.sortKeyAt(slot) : undefined;
    if (current && before.has(current.name)) {
      budget.spend(WORK.member + current.name.length * WORK.perGatheredByte);
      cursor.advance();
    } else if (old && (!current || cursor.comesBefore(old, current))) {
      read.add([textOfRawName(old.name), old.score]);
      displaced.removeFirst();
    } else {
      read.addAt(slot);
      cursor.advance();
    }
    if (!budget.isSpent) continue;
    yield* read.pause(cursor, ({ name, payload }) => {
      const place = typeof payload === 'number' ? { score: payload, name } : undefined;
      if (place && cursor.hasYetToPass(place)) displaced.add(place);
      return true;
    });
  }
}
