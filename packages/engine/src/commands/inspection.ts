import { isWithin, type KeyInfo, matchGlob } from '@ebbcache/commands';
import { NO_SLOT } from '../table/hash-index';
import type { SomeCommands } from './context';
import { decodeCursor, encodeCursor } from './cursor';
import { describe } from './describe';
import { peek } from './peek';

const PAGE_BUDGET_MS = 1;
/** In pattern characters × key characters: the clock is read about every 100 ordinary keys, and after each costly one. */
const COMPARISONS_BETWEEN_CLOCK_READS = 10_000;
const COMPARISONS_PER_KEY = 64;

export const INSPECTION_COMMANDS = {
  inspect({ keyspace }, { key }, { reply }) {
    const slot = keyspace.find(key);
    return slot === NO_SLOT ? null : describe(keyspace, slot, key, reply);
  },

  /**
   * Walks the slots downward from the cursor. A key only ever moves to a lower slot, so one that is still to come
   * cannot slip behind the cursor, though one that was seen may come again.
   */
  *keys({ keyspace }, { pattern, first, after }, { prefixes, reply }) {
    const { table, time, budget } = keyspace;
    const stopAtMs = time.clock.monotonicMs() + PAGE_BUDGET_MS;
    const keys: KeyInfo[] = [];
    let cursor = after == null ? table.count : Math.min(decodeCursor(after), table.count);
    let comparisons = 0;
    while (cursor > 0 && keys.length < first && !budget.isSpent) {
      cursor--;
      comparisons += COMPARISONS_PER_KEY;
      if (!keyspace.removeIfExpired(cursor)) {
        const key = table.keyOf(cursor);
        // Other commands may run during a long match, so the key is looked up again.
        const slot = isWithin(prefixes, key) && (yield* matchGlob(pattern, key)) ? keyspace.find(key) : NO_SLOT;
        if (slot !== NO_SLOT) {
          comparisons += keyspace.annotationBytesOf(slot);
          keys.push(describe(keyspace, slot, key, reply));
        }
        comparisons += key.length * pattern.length;
        cursor = Math.min(cursor, table.count);
      }
      if (comparisons < COMPARISONS_BETWEEN_CLOCK_READS) continue;
      if (time.clock.monotonicMs() >= stopAtMs) break;
      comparisons = 0;
    }
    return { keys, cursor: encodeCursor(cursor), hasMore: cursor > 0 };
  },

  peek,
} satisfies SomeCommands;
