import { isWithin, type KeyType, type Prefixes } from '@ebbcache/commands';
import { compileGlob } from '../glob';
import type { Keyspace } from '../keyspace';
import { NO_SLOT } from '../table/hash-index';
import { NO_TAGS } from '../tags/check-tags';

export interface KeyInfo {
  key: string;
  type: KeyType;
  bytes: number;
  expiresAtMs: number | null;
  /** Null where a backend does not track it. */
  idleMs: number | null;
  frequency: number | null;
  refreshAtMs: number | null;
  tags: readonly string[];
}

export interface ScanPage {
  keys: KeyInfo[];
  /** Where to go on from. 0 when the scan is over. */
  cursor: number;
}

const SCAN_BUDGET_MS = 1;
/** In pattern characters × key characters: the clock is read about every 100 ordinary keys, and after each costly one. */
const WORK_BETWEEN_CLOCK_READS = 10_000;
const WORK_PER_KEY = 64;

export function inspect(keyspace: Keyspace, key: string): KeyInfo | null {
  const slot = keyspace.find(key);
  return slot === NO_SLOT ? null : describe(keyspace, slot, key);
}

/**
 * Walks the slots downward from the cursor. A key only ever moves to a lower slot, so one that is still to come
 * cannot slip behind the cursor, though one that was seen may come again.
 */
export function scan(keyspace: Keyspace, pattern: string, limit: number, cursor: number, prefixes: Prefixes): ScanPage {
  const isMatch = compileGlob(pattern);
  const { clock } = keyspace.time;
  const stopAtMs = clock.monotonicMs() + SCAN_BUDGET_MS;
  const keys: KeyInfo[] = [];
  let slot = Math.min(cursor, keyspace.table.count);
  let work = 0;
  while (slot > 0 && keys.length < limit) {
    slot--;
    work += WORK_PER_KEY;
    if (!keyspace.removeIfExpired(slot)) {
      const key = keyspace.table.keyOf(slot);
      if (isWithin(prefixes, key) && isMatch(key)) {
        work += keyspace.annotationBytesOf(slot);
        keys.push(describe(keyspace, slot, key));
      }
      work += key.length * pattern.length;
    }
    if (work < WORK_BETWEEN_CLOCK_READS) continue;
    if (clock.monotonicMs() >= stopAtMs) break;
    work = 0;
  }
  return { keys, cursor: slot };
}

export function describe(keyspace: Keyspace, slot: number, key: string): KeyInfo {
  return {
    key,
    type: keyspace.typeOf(slot),
    bytes: keyspace.costOf(slot),
    expiresAtMs: keyspace.expiresAtMsOf(slot),
    idleMs: keyspace.idleMsOf(slot),
    frequency: keyspace.frequencyOf(slot),
    refreshAtMs: keyspace.refreshAtMsOf(slot),
    tags: keyspace.annotationOf(slot)?.tags ?? NO_TAGS,
  };
}
