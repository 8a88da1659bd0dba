import { expect, test } from 'vitest';
import { type Member, type Random, seededRandom } from '../src';
import { allKeys, inChunks, keyNumber, range, setUp, type TestEngine } from './support/harness';

const MB = 1024 * 1024;
const textOf = (n: number, bytes: number) => String(n % 10).repeat(bytes);
const doomed = (count: number, random: Random) => range(0, count).filter(() => random() < 0.9);

const WORKLOADS: Record<string, (engine: TestEngine, random: Random) => void> = {
  'deleting 90% of the keys'(engine, random) {
    for (const n of range(0, 100_000)) engine.set(keyNumber(n), textOf(n, 300));
    inChunks(doomed(100_000, random).map(keyNumber), engine.del);
  },
  'a shift from small values to large ones'(engine, random) {
    for (const n of range(0, 60_000)) engine.set(keyNumber(n), textOf(n, 600));
    for (const n of doomed(60_000, random)) engine.set(keyNumber(n), textOf(n, 900));
  },
  'churn with mixed sizes'(engine, random) {
    for (const round of range(0, 120_000)) {
      const n = Math.floor(random() * 20_000);
      engine.set(keyNumber(n), textOf(n, 2 ** (random() * (round < 60_000 ? 15 : 13))));
    }
  },
  'removing 90% of the members of hashes'(engine, random) {
    for (const hash of range(0, 20))
      engine.putMembers(
        `hash:${hash}`,
        'HASH',
        range(0, 3000).map((n): Member => [`${n}`, textOf(n, 400)]),
      );
    for (const hash of range(0, 20)) engine.removeMembers(`hash:${hash}`, 'HASH', doomed(3000, random).map(String));
  },
};

const contents = (engine: TestEngine) =>
  allKeys(engine)
    .map(
      ({ key, type }) =>
        `${key}=${type === 'STRING' ? engine.get(key) : engine.readMembers(key, type, { start: 0, stop: -1 })}`,
    )
    .join();

test.each(Object.keys(WORKLOADS))('after %s the ratio shows the waste, and activeDefrag removes it', (name) => {
  const { engine, configure } = setUp({ activeDefrag: false });
  WORKLOADS[name](engine, seededRandom(1));
  const before = contents(engine);
  expect(engine.memoryStep()).toBe(false);
  expect(engine.stats().fragmentationRatio).toBeGreaterThan(1.4);
  expect(engine.stats().reservedMemory).toBeGreaterThan(16 * MB);

  configure({ activeDefrag: true });
  while (engine.memoryStep());
  expect(engine.stats().fragmentationRatio).toBeLessThan(1.2);
  expect(contents(engine) === before).toBe(true);
});

test('keys may come and go while a page is half moved', () => {
  const { engine } = setUp();
  const random = seededRandom(2);
  const live = new Set(range(0, 60_000));
  for (const n of live) engine.set(keyNumber(n), textOf(n, 100));
  let steps = 0;
  for (const _round of range(0, 150_000)) {
    const n = Math.floor(random() * 60_000);
    if (random() < 0.1) engine.set(keyNumber(n), textOf(n, 100)) && live.add(n);
    else engine.del([keyNumber(n)]) && live.delete(n);
    if (random() < 0.01 && engine.memoryStep()) steps++;
  }
  expect(steps).toBeGreaterThan(100);
  expect([...live].filter((n) => engine.get(keyNumber(n)) !== textOf(n, 100))).toEqual([]);
});

test('growth alone starts no compaction', () => {
  const { engine } = setUp();
  for (const n of range(0, 50_000)) {
    engine.set(keyNumber(n), textOf(n, 100));
    if (engine.memoryStep()) expect.fail(`Compacting at ${n} keys.`);
  }
  expect(engine.stats().keys).toBe(50_000);
});
