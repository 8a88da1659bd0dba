import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { type Random, seededRandom } from '@ebbcache/engine';
import { type Cell, tracePath } from '../bench/hit-rates/cells';

const REQUESTS = 100_000;
const KEYS = 20_000;
/** Of the distinct keys, as for the public traces. */
const SHARES_HELD = [0.01, 0.1, 0.25];

/** Key n is drawn about 1/n as often as the first. */
const popular = (random: Random): number => Math.floor(KEYS ** random());

const WORKLOADS: Record<string, (random: Random, request: number) => number> = {
  skewed: popular,
  drifting: (random, request) => popular(random) + Math.floor(request / 10_000) * 1000,
  scanned: (random, request) => (request % 10_000 < 2000 ? KEYS + request : popular(random)),
};

function exactLruHitRate(keys: number[], capacity: number): number {
  const held = new Set<number>();
  // A set's iterator skips what is deleted and reaches what is added, so it always gives the oldest key.
  const oldest = held.values();
  let hits = 0;
  for (const key of keys) {
    if (held.delete(key)) hits++;
    held.add(key);
    if (held.size > capacity) held.delete(oldest.next().value as number);
  }
  return hits / keys.length;
}

/** Writes seeded traces in the form of the public ones, and returns their cells. */
export function generateTraces(folder: string): Cell[] {
  return Object.entries(WORKLOADS).flatMap(([trace, pick]) => {
    const random = seededRandom(1);
    const keys = Array.from({ length: REQUESTS }, (_, request) => pick(random, request));
    writeFileSync(tracePath(folder, trace), gzipSync(`${keys.join('\n')}\n`));
    return SHARES_HELD.map((share) => {
      const capacity = Math.floor(share * new Set(keys).size);
      return { trace, requests: REQUESTS, capacity, exactLruHitRate: exactLruHitRate(keys, capacity) };
    });
  });
}
