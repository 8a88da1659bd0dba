import { describe, expect, test } from 'vitest';
import { seededRandom } from '../src';
import type { Member } from '../src/containers/edit';
import { COST, fill, inChunks, range, refusalOf, setUp, type TestEngine } from './support/harness';

const ALL = { start: 0, stop: -1 };
const names = (members: Member[]) => members.map(([name]) => name);
const numbered = (count: number, payload: (n: number) => string | number = () => '') =>
  range(0, count).map((n): Member => [`member:${n}`, payload(n)]);
const settle = (engine: TestEngine) => {
  let steps = 0;
  while (engine.memoryStep()) steps++;
  return steps;
};

describe.each([
  ['packed', 3],
  ['large', 300],
])('a %s container', (_form, count) => {
  test('of another type refuses a command and stays as it is, until a set replaces it', () => {
    const { engine } = setUp();
    engine.putMembers('k', 'SET', numbered(count));
    for (const command of [
      () => engine.get('k'),
      () => engine.entry('k'),
      () => engine.incr('k', 1),
      () => engine.set('k', 'v', { ifValue: '' }),
      () => engine.push('k', 'left', ['a']),
      () => engine.putMembers('k', 'HASH', [['a', 'b']]),
      () => engine.countMembers('k', 'ZSET'),
    ]) {
      expect(refusalOf(command).code).toBe('WRONG_TYPE');
    }
    expect([engine.getMany(['k']), engine.countMembers('k', 'SET'), engine.inspect('k')?.type]).toEqual([
      [null],
      count,
      'SET',
    ]);
    engine.set('k', 'v');
    expect(engine.get('k')).toBe('v');
  });

  test('takes the default TTL, keeps its expiry through writes, and loses it with its last member', () => {
    const { engine, clock, configure } = setUp({ defaultTtl: 60 });
    engine.putMembers('k', 'SET', numbered(1));
    clock.advance(10_000);
    engine.putMembers('k', 'SET', numbered(count));
    expect(engine.ttl('k')).toBe(50);
    configure({ defaultTtl: 0 });
    expect(engine.removeMembers('k', 'SET', names(numbered(count)))).toBe(count);
    expect(engine.stats()).toMatchObject({ keys: 0, usedMemory: 0 });
    engine.putMembers('k', 'SET', numbered(1));
    expect(engine.ttl('k')).toBe(-1);
  });

  test('that sorts does so by score, then by UTF-8 bytes', () => {
    const { engine } = setUp();
    const ties = ['😀', '\uFFFD', 'é', 'b', 'ab', 'a', ''];
    engine.putMembers('k', 'ZSET', [...numbered(count, (n) => n + 1), ...ties.map((name): Member => [name, -0])]);
    expect(engine.readMembers('k', 'ZSET', { start: 0, stop: 6 })).toEqual(ties.toReversed().map((name) => [name, 0]));
    expect(names(engine.readMembers('k', 'ZSET', { start: -7, stop: -1, rev: true }))).toEqual(ties);
  });

  test('is refused whole past maxEntrySize, and can still shrink', () => {
    const { engine, configure } = setUp();
    const fields = numbered(count, () => 'v'.repeat(400));
    engine.putMembers('k', 'HASH', fields);
    const textBytes = fields.flat().join('').length;
    configure({ maxEntrySize: textBytes + 4 });
    expect(
      refusalOf(() =>
        engine.putMembers('k', 'HASH', [
          ['a', 'b'],
          ['c', 'é'],
        ]),
      ).code,
    ).toBe('TOO_LARGE');
    expect(
      engine.putMembers('k', 'HASH', [
        ['a', 'b'],
        ['c', 'd'],
      ]),
    ).toBe(2);
    configure({ maxEntrySize: 1024 });
    expect([engine.putMembers('k', 'HASH', [['a', '']]), engine.removeMembers('k', 'HASH', ['c'])]).toEqual([0, 1]);
  });

  test('that a write leaves as it was counts an access, and tells the log nothing', () => {
    const { engine, clock } = setUp();
    engine.putMembers('set', 'SET', numbered(count));
    engine.putMembers('hash', 'HASH', numbered(count));
    engine.push('list', 'right', names(numbered(count)));
    const edits: unknown[] = [];
    engine.keyspace.observers.add({ edited: (_slot, edit) => edits.push(edit) });
    clock.advance(5000);
    expect([
      engine.putMembers('set', 'SET', numbered(2)),
      engine.removeMembers('set', 'SET', ['absent']),
      engine.putMembers('hash', 'HASH', []),
      engine.push('list', 'left', []),
    ]).toEqual([0, 0, 0, count]);
    engine.trim('list', { start: 0, stop: count });
    expect(['set', 'hash', 'list'].map((key) => engine.inspect(key)?.idleMs)).toEqual([0, 0, 0]);
    engine.putMembers('hash', 'HASH', [['member:0', 'new']]);
    expect(edits).toEqual([{ op: 'put', members: [['member:0', 'new']] }]);
  });

  test('is refused whole for want of memory, and can still lose members', () => {
    const { engine, configure } = setUp({ policy: 'NOEVICTION' });
    engine.push('k', 'right', names(numbered(count)));
    configure({ maxmemory: engine.stats().usedMemory });
    expect(refusalOf(() => engine.push('k', 'left', ['a', 'b'.repeat(50)])).code).toBe('OUT_OF_MEMORY');
    expect([engine.pop('k', 'left'), engine.countMembers('k', 'LIST')]).toEqual(['member:0', count - 1]);
  });
});

test('a read, or a write of nothing, creates no key', () => {
  const { engine } = setUp();
  expect([engine.readMembers('k', 'HASH', ALL), engine.readMember('k', 'SET', 'a'), engine.pop('k', 'left')]).toEqual([
    [],
    null,
    null,
  ]);
  expect([engine.putMembers('k', 'SET', []), engine.push('k', 'left', []), engine.trim('k', ALL)]).toEqual([
    0,
    0,
    true,
  ]);
  expect(engine.stats()).toMatchObject({ keys: 0, misses: 2 });
});

test('a bad member refuses the whole command', () => {
  const { engine } = setUp();
  expect(
    refusalOf(() =>
      engine.putMembers('k', 'SET', [
        ['a', ''],
        ['\uD800', ''],
      ]),
    ).code,
  ).toBe('BAD_USER_INPUT');
  expect(refusalOf(() => engine.putMembers('k', 'ZSET', [['a', Number.POSITIVE_INFINITY]])).code).toBe(
    'BAD_USER_INPUT',
  );
  expect(refusalOf(() => engine.putMembers('k', 'HASH', [['f'.repeat(8193), '']])).code).toBe('TOO_LARGE');
  expect(engine.exists('k')).toBe(false);
});

test('an empty member counts as one byte, and a container over the limit can still shrink', () => {
  const { engine, configure } = setUp({ maxEntrySize: 2048 });
  expect(engine.push('k', 'right', Array(2048).fill(''))).toBe(2048);
  expect(refusalOf(() => engine.push('k', 'left', [''])).code).toBe('TOO_LARGE');
  configure({ maxEntrySize: 1024 });
  expect([engine.pop('k', 'left'), engine.countMembers('k', 'LIST')]).toEqual(['', 2047]);
});

test('members may be longer than keys', () => {
  const { engine } = setUp();
  const long = ['a', 'b'].map((last) => `${'é'.repeat(100_000)}${last}`);
  engine.putMembers('k', 'ZSET', [
    [long[1], 1],
    [long[0], 1],
  ]);
  expect(names(engine.readMembers('k', 'ZSET', ALL))).toEqual(long);
});

test('a growing container evicts other keys, and is itself evicted whole', () => {
  const { engine } = setUp({ maxmemory: 1000 * COST });
  fill(engine, 0, 1000);
  for (const member of numbered(1500, () => 'value')) engine.putMembers('k', 'HASH', [member]);
  expect(engine.countMembers('k', 'HASH')).toBe(1500);
  expect(engine.inspect('k')?.bytes).toBe(engine.stats().usedMemory - (engine.stats().keys - 1) * COST);
  fill(engine, 1000, 4000);
  expect(engine.countMembers('k', 'HASH')).toBe(0);
});

test.each([
  [0, 0],
  [0, 99],
  [400, 649],
  [900, 999],
  [300, 999],
])('a large list trimmed to %i..%i when full keeps its order, its expiry and both its ends', (start, stop) => {
  const { engine, configure } = setUp({ policy: 'NOEVICTION' });
  const items = range(0, 1000).map((n) => 'é'.repeat(n % 50) + n);
  engine.push('k', 'right', items.slice(500));
  engine.push('k', 'left', items.slice(0, 500).reverse());
  engine.expire('k', { ttl: 60 });
  configure({ maxmemory: 16_384 });
  engine.trim('k', { start, stop });
  const kept = items.slice(start, stop + 1);
  configure({ maxmemory: 0 });
  engine.push('k', 'left', ['first']);
  engine.push('k', 'right', ['last']);
  expect(names(engine.readMembers('k', 'LIST', ALL))).toEqual(['first', ...kept, 'last']);
  expect(engine.ttl('k')).toBe(60);
});

describe('with 100,000 members', () => {
  test.each([
    { start: 50_000, stop: 50_099, keptCount: 100 },
    { start: 50, stop: -51, keptCount: 99_900 },
  ])('trimming a list to $keptCount items visits only the smaller part', ({ start, stop, keptCount }) => {
    const { engine } = setUp();
    inChunks(names(numbered(100_000)), (items) => engine.push('k', 'right', items));
    const { usedMemory } = engine.stats();
    const { probe } = engine.keyspace.large;
    const loadMember = probe.loadMember.bind(probe);
    let lookups = 0;
    probe.loadMember = (id, name) => {
      lookups++;
      return loadMember(id, name);
    };
    engine.trim('k', { start, stop });
    expect(lookups).toBeLessThanOrEqual(200);
    expect(engine.stats().usedMemory / usedMemory).toBeCloseTo(keptCount / 100_000, 3);
    settle(engine);
    expect(engine.keyspace.large.dropped).toEqual([]);
    expect([engine.countMembers('k', 'LIST'), engine.pop('k', 'left')]).toEqual([keptCount, `member:${start}`]);
  });

  test('a sorted set ranks them', () => {
    const { engine } = setUp();
    const random = seededRandom(3);
    const members = numbered(100_000, () => random());
    inChunks(members, (chunk) => engine.putMembers('k', 'ZSET', chunk));
    members.sort((a, b) => Number(a[1]) - Number(b[1]));
    expect(engine.readMembers('k', 'ZSET', { start: 61_234, stop: 61_240 })).toEqual(members.slice(61_234, 61_241));
    expect(engine.stats().fragmentationRatio).toBeLessThan(1.25);
  });

  test('removing the key frees no member at once, and all of them in steps', () => {
    const { engine } = setUp();
    inChunks(numbered(100_000), (chunk) => engine.putMembers('k', 'SET', chunk));
    const { reservedMemory } = engine.stats();
    engine.del(['k']);
    expect(engine.stats()).toMatchObject({ keys: 0, usedMemory: 0 });
    expect(engine.stats().reservedMemory).toBeGreaterThan(reservedMemory - 2000);
    expect(settle(engine)).toBeGreaterThan(1000);
    expect(engine.stats().reservedMemory).toBe(0);
  });
});

test('dropped members do not pile up when background work never runs', () => {
  const { engine } = setUp();
  const members = numbered(1000, () => 'v'.repeat(100));
  for (const _round of range(0, 50)) {
    engine.del(['k']);
    engine.putMembers('k', 'HASH', members);
  }
  expect(engine.stats().fragmentationRatio).toBeLessThan(2);
});
