import { CacheError, positions, runToEnd } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { seededRandom } from '../src';
import { ALL, CONTAINER_TYPES, containerTraffic } from './support/container-traffic';
import { inChunks, range, refusalOf, setUp } from './support/harness';

const READS = { HASH: 'hgetall', LIST: 'lrange', SET: 'smembers', ZSET: 'zrange' } as const;
const items = (count: number, prefix = '') => range(0, count).map((n) => `${prefix}${n}`);

test.each(CONTAINER_TYPES.flatMap((type) => [1, 2].map((seed) => ({ type, seed }))))(
  'long reads of a $type give it as it was when each began, whatever is written meanwhile (seed $seed)',
  ({ type, seed }) => {
    const { engine } = setUp();
    const { fill, edit, below, ordered } = containerTraffic(engine, type, seededRandom(seed), { sparesReads: true });
    let heldBytes = 0;
    const hold = (bytes: number) => {
      heldBytes += bytes;
      return () => (heldBytes -= bytes);
    };

    function begin(key: string) {
      const isRanged = type === 'LIST' || type === 'ZSET';
      const span = isRanged
        ? { start: below(500), stop: -1 - below(500), rev: type === 'ZSET' && below(2) === 1 }
        : ALL;
      const container = engine.keyspace.largeAt(engine.keyspace.find(key));
      const all = [...(container?.slice(0, container.size) ?? [])];
      const expected = ordered(('rev' in span && span.rev ? all.reverse() : all).slice(...positions(span, all.length)));
      const read = engine.sliced(READS[type], { key, ...span }, { hold });
      expect(read.next().done).toBe(false);
      return { read, expected };
    }

    for (const key of ['other', 'k']) fill(key);
    for (const _round of range(0, 3)) {
      const open = new Set(['k', 'k', 'other'].map(begin));
      for (let step = 0; open.size > 0; step++) {
        if (step < 12) edit(below(4) === 0 ? 'other' : 'k');
        if (step === 2) open.add(begin('k'));
        engine.memoryStep();
        for (const reader of open) {
          const { done, value } = below(4) > 0 ? reader.read.next() : { done: false, value: undefined };
          if (done) expect(open.delete(reader) && ordered(value) === reader.expected).toBe(true);
        }
      }
    }
    expect(heldBytes).toBe(0);
  },
);

test('a read whose key is replaced starts again, and counts and reserves once', () => {
  const { engine } = setUp();
  engine.push('k', 'right', items(5000, 'a'));
  let reservedBytes = 0;
  const reply = { roomBytes: 1e9, reserve: (bytes: number) => (reservedBytes += bytes) };
  const read = engine.sliced('lrange', { key: 'k' }, { reply });
  read.next();
  engine.flush();
  engine.push('k', 'right', items(5000, 'b'));
  expect(runToEnd(read)).toEqual(items(5000, 'b'));
  expect([reservedBytes, engine.stats().hits]).toEqual([items(5000, 'b').join('').length, 1]);
});

test.each(['replaced', 'rewritten'])('a read whose key is %s at every step is refused in the end', (how) => {
  const { engine } = setUp();
  const rewrite = () => engine.putMembers('k', 'HASH', [['big', 'v'.repeat(6 * 2 ** 20)]]);
  function replace() {
    engine.del(['k']);
    engine.putMembers(
      'k',
      'HASH',
      items(5000).map((name) => [name, '']),
    );
  }
  replace();
  const read = engine.sliced('hgetall', { key: 'k' });
  const refusal = refusalOf(() => {
    while (!read.next().done) how === 'replaced' ? replace() : range(0, 4).map(rewrite);
  });
  expect(refusal).toMatchObject({
    code: 'RATE_LIMITED',
    message: expect.stringContaining('faster than it could be read'),
  });
});

// The check of invariants after each test finds a reader or a bookmark that was left.
test('a read that is abandoned or refused leaves nothing open', () => {
  const { engine } = setUp();
  engine.putMembers(
    'k',
    'SET',
    items(5000).map((name) => [name, '']),
  );
  const hold = () => {
    throw new CacheError('RATE_LIMITED', 'Too much.');
  };
  const [abandoned, refused] = [{}, { hold }].map((caller) => engine.sliced('smembers', { key: 'k' }, caller));
  abandoned.next();
  refused.next();
  engine.removeMembers('k', 'SET', ['7']);
  abandoned.return(undefined);
  expect(refusalOf(() => refused.next()).message).toBe('Too much.');
});

test('a peek deep into a set walks there in steps', () => {
  const { engine } = setUp();
  inChunks(items(50_000), (members) => engine.run('sadd', { key: 'k', members }));
  const peek = engine.sliced('peek', { key: 'k', first: 2, after: Buffer.from('slot:49000').toString('base64url') });
  expect(peek.next().done).toBe(false);
  engine.removeMembers('k', 'SET', items(100));
  expect(runToEnd(peek).members).toEqual([
    ['49000', ''],
    ['49001', ''],
  ]);
});
