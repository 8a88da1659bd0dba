import { formatByteSize } from '@ebbcache/store';
import type { Conditions, ReplayResult } from './replay';

export interface Report extends Conditions {
  trace: string;
  results: ReplayResult[];
}

const count = (number: number): string => number.toLocaleString('en-US');

const COLUMNS: [heading: string, cell: (result: ReplayResult) => string][] = [
  ['Policy', ({ policy }) => policy],
  ['Memory', ({ maxmemory }) => (maxmemory === 0 ? 'no limit' : formatByteSize(maxmemory))],
  ['Hit rate', ({ hitRate }) => `${(hitRate * 100).toFixed(2)}%`],
  ['Evictions', ({ evictions }) => count(evictions)],
  ['Refused', ({ refusedWrites }) => count(refusedWrites)],
  ['Keys held', ({ residentKeys }) => count(residentKeys)],
  ['Requests/s', ({ requestsPerSecond }) => count(requestsPerSecond)],
];

/** Said when any result calls for it. */
const NOTES: [applies: (result: ReplayResult) => boolean, note: string][] = [
  [
    ({ policy }) => policy.startsWith('VOLATILE_'),
    'A trace has no TTLs, so each key gets the same long one: VOLATILE policies may evict any key, and VOLATILE_TTL takes the oldest.',
  ],
  [
    ({ policy, refusedWrites }) => policy === 'NOEVICTION' && refusedWrites > 0,
    'NOEVICTION keeps the first keys that fit, and refuses the rest.',
  ],
  [
    ({ evictions, refusedWrites }) => evictions + refusedWrites === 0,
    'Every key fitted, so the policy made no difference. Lower --maxmemory to compare policies.',
  ],
];

export function jsonReport(report: Report): string {
  return JSON.stringify(report, null, 2);
}

export function textReport({ trace, valueBytes, results }: Report): string {
  const heading = `${trace}: ${count(results[0].requests)} requests, values of ${count(valueBytes)} bytes`;
  const notes = NOTES.filter(([applies]) => results.some(applies)).map(([, note]) => note);
  return [heading, table(results), notes.join('\n')].join('\n\n').trimEnd();
}

function table(results: ReplayResult[]): string {
  const columns = COLUMNS.map(([heading, cell], index) => {
    const cells = [heading, ...results.map(cell)];
    const width = Math.max(...cells.map(({ length }) => length));
    return cells.map((text) => (index === 0 ? text.padEnd(width) : text.padStart(width)));
  });
  return columns[0].map((_, row) => columns.map((cells) => cells[row]).join('  ')).join('\n');
}
