import { COUNTERS } from './counts';
import { PREFIXES_PER_PERIOD } from './prefix-traffic';
import type { PrefixRow } from './prefix-tree';
import { MAX_PREFIX_LENGTH } from './segments';

/** Rows with the names of their counters, so that releases with different ones understand each other. */
export interface NamedRows {
  counters: readonly string[];
  prefixes: readonly PrefixRow[];
}

export const nameRows = (prefixes: readonly PrefixRow[]): NamedRows => ({ counters: COUNTERS, prefixes });

/** With this release's counters. Undefined if any is unsound. */
export function ownRowsOf({ counters, prefixes }: NamedRows): PrefixRow[] | undefined {
  const places = COUNTERS.map((counter) => counters.indexOf(counter));
  if (prefixes.length > 2 * PREFIXES_PER_PERIOD) return undefined;
  const rows = prefixes.map(([prefix, counts]): PrefixRow => [prefix, places.map((place) => counts[place] ?? 0)]);
  return rows.every(isSound) ? rows : undefined;
}

function isSound([prefix, counts]: PrefixRow): boolean {
  const isPrefix = typeof prefix === 'string' && prefix.length <= MAX_PREFIX_LENGTH;
  return isPrefix && counts.every((count) => Number.isFinite(count) && count >= 0 && count <= Number.MAX_SAFE_INTEGER);
}
