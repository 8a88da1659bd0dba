import { MemoryAccount, seededRandom } from '@ebbcache/engine';
import { expect, test } from 'vitest';
import { setUp } from '../../engine/test/support/harness';
import { type Action, emptyReport, SharedWhatIf, type TrafficReport, WhatIfBudget } from '../src';
import { decodeReport, encodeReport } from '../src/what-if/traffic-report';

function node() {
  let nowMs = 1_000_000;
  const settings = { ...setUp().engine.view.settings, maxmemory: 2 ** 24 };
  const cache = {
    policies: [],
    clock: { nowMs: () => nowMs, monotonicMs: () => nowMs },
    random: seededRandom(1),
    settings: () => settings,
    size: () => ({ usedBytes: 100_000, fixedBytes: 0, keyCount: 1000 }),
  };
  const whatIf = new SharedWhatIf(cache, { budget: new WhatIfBudget(), account: new MemoryAccount(), wake() {} });
  function tick(): void {
    nowMs += 100;
    whatIf.release();
    while (whatIf.step());
  }
  /** Of a hundred keys, `agoMs` before now. */
  function reportOf(action: Action, firstHash: number, agoMs: number): TrafficReport {
    const sighting = { action, costBytes: 100, spanMs: 0, atMs: nowMs - agoMs };
    const sightings = Array.from({ length: 100 }, (_, n) => ({ ...sighting, hash: firstHash + n }));
    const reads = action === 'MISS' ? 100 : 0;
    return { ...emptyReport(), sentAtMs: nowMs, reads, misses: reads, sightings };
  }
  return { whatIf, tick, reportOf };
}

test('a refill that is reported before its miss does not pass for a hit', () => {
  const { whatIf, tick, reportOf } = node();
  for (let round = 0; round < 20; round++) {
    whatIf.add(reportOf('WRITE', round * 100, 0));
    tick();
    whatIf.add(reportOf('MISS', round * 100, 101));
  }
  expect(whatIf.prediction?.points.map(({ hitRate }) => hitRate)).toEqual([0, 0, 0, 0, 0]);
});

test('nodes follow the latest change of the sampling rate, and the thinner of two at once', () => {
  const { whatIf } = node();
  const halvingsAfter = (halvings: number, halvingsVersion: number): number => {
    whatIf.add({ ...emptyReport(), halvings, halvingsVersion });
    return whatIf.rate.halvings;
  };
  expect([halvingsAfter(3, 1), halvingsAfter(0, 0), halvingsAfter(4, 1), halvingsAfter(2, 2)]).toEqual([3, 3, 4, 2]);
});

test('a report comes back whole, and other bytes are left aside', () => {
  const report = { ...node().reportOf('MISS', -50, 20), missesAfterExpiry: 7 };
  const bytes = encodeReport(report);
  expect(decodeReport(bytes)).toEqual(report);
  const others = [
    Buffer.alloc(0),
    Buffer.from('hello'),
    bytes.subarray(0, -1),
    encodeReport({ ...report, reads: Number.NaN }),
  ];
  expect(others.map(decodeReport)).toEqual(Array(4).fill(undefined));
});
