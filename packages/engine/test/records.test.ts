import { CacheError } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { type RecordBuffer, seededRandom } from '../src';
import { COST, fill, keyNumber, range, setUp, survivors, type TestEngine } from './support/harness';
import { runOn, workload } from './support/workload';

/** Each live key with its deadline and content. Reads as no client does, so that it changes nothing. */
function dump(engine: TestEngine) {
  const { keyspace } = engine;
  keyspace.advanceTime();
  const live = range(0, keyspace.table.count).filter((slot) => !keyspace.isExpired(slot));
  return new Map(live.map((slot) => [keyspace.table.keyOf(slot), stateOf(engine, slot)]));
}

function stateOf({ keyspace }: TestEngine, slot: number) {
  const large = keyspace.largeAt(slot);
  const hasPayloads = large?.type === 'HASH' || large?.type === 'ZSET';
  const members = large && [...large.slice(0, large.size)].flatMap((member) => (hasPayloads ? member : [member[0]]));
  const annotation = JSON.stringify(keyspace.annotationOf(slot));
  return `${keyspace.typeOf(slot)} ${keyspace.deadlineOf(slot)} ${annotation} ${members ? JSON.stringify(members) : keyspace.table.valueAt(slot)}`;
}

function busyEngine(seed: number) {
  const { engine, clock, configure } = setUp({}, { seed });
  const random = seededRandom(seed);
  const next = workload(random, 300, clock.nowMs);
  function work(commands: number) {
    for (const _command of range(0, commands)) {
      try {
        runOn(engine, next.command());
      } catch (error) {
        if (!(error instanceof CacheError)) throw error;
      }
      if (random() < 0.02) clock.advance(Math.abs(next.clockJumpMs()));
      if (random() < 0.002) configure(next.settings());
      if (random() < 0.0002) engine.flush();
    }
  }
  function restoredFrom(records: RecordBuffer) {
    const copy = setUp({ maxmemory: 16_384, maxEntrySize: 1024 });
    copy.clock.wallMs = clock.wallMs;
    copy.engine.stats();
    copy.engine.records.replay(records.contents());
    return copy.engine;
  }
  return { engine, work, restoredFrom };
}

test.each([1, 2, 3])('the effects, replayed under any limits, give the same keys (seed %i)', (seed) => {
  const { engine, work, restoredFrom } = busyEngine(seed);
  const log = engine.records.newBuffer();
  engine.keyspace.observers.add(log);
  for (const _check of range(0, 4)) {
    work(3000);
    expect(dump(restoredFrom(log))).toEqual(dump(engine));
  }
  expect(log.recordBytes).toBeGreaterThan(100_000);
});

test.each([4, 5, 6])(
  'a walk beside traffic, with the effects that it misses, applies nothing twice (seed %i)',
  (seed) => {
    const { engine, work, restoredFrom } = busyEngine(seed);
    work(2000);
    for (const _rewrite of range(0, 12)) {
      const log = engine.records.newBuffer();
      const image = engine.records.startImage(log, 'keys');
      const stop = engine.keyspace.observers.add(image);
      while (image.step(1)) work(6);
      work(100);
      stop();
      expect(dump(restoredFrom(log))).toEqual(dump(engine));
    }
  },
);

test.each(['ALLKEYS_LRU', 'ALLKEYS_LFU', 'ALLKEYS_ADAPTIVE'] as const)(
  'after a restart %s does not evict the hot keys first',
  (policy) => {
    const { engine } = setUp();
    fill(engine, 0, 1000);
    for (const n of range(0, 2000)) engine.get(keyNumber((n % 100) * 10));
    const snapshot = engine.records.newBuffer();
    for (const image = engine.records.startImage(snapshot, 'keys'); image.step(); );

    const restarted = setUp({ policy, maxmemory: 1000 * COST }).engine;
    restarted.records.replay(snapshot.contents());
    expect(restarted.keyspace.tracker).toBeUndefined();
    fill(restarted, 1000, 1600);
    expect(range(0, 100).filter((n) => survivors(restarted, n * 10, n * 10 + 1)).length).toBeGreaterThan(97);
    // The adaptive policy may learn that the new keys, which nobody reads, are worth as little as the old.
    expect(survivors(restarted, 1000, 1600)).toBeGreaterThan(policy === 'ALLKEYS_ADAPTIVE' ? 450 : 590);
  },
);
