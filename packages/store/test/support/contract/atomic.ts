import { ATOMIC_LIMITS } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { atomically, FULL_REPLY, refused, type Step } from './calls';
import { entries, type SetUp } from './driver';

// One hash tag, so that a Cluster can run them.
const [a, b, c, d] = ['{t}a', '{t}b', '{t}c', '{t}d'];
const names = (count: number) => Array.from({ length: count }, (_, n) => `m${n}`);

export function describeAtomic(setUp: SetUp): void {
  test('runs an atomic operation in order, past a command that is refused', async () => {
    const { store } = await setUp();
    const steps: [...Step, result: unknown][] = [
      ['get', { key: a }, null],
      ['set', { key: a, value: '1' }, true],
      ['incr', { key: a }, 2],
      ['lpush', { key: a, values: ['x'] }, refused('WRONG_TYPE')],
      ['hlen', { key: a }, refused('WRONG_TYPE')],
      ['entry', { key: a }, { key: a, value: '2', expiresAtMs: null }],
      ['setMany', { entries: ['x', 'y'].map((value) => ({ key: b, value })) }, [true, true]],
      ['incr', { key: b }, refused('NOT_AN_INTEGER')],
      ['getMany', { keys: [a, c, b, a] }, ['2', null, 'y', '2']],
      ['getdel', { key: b }, 'y'],
      ['rpush', { key: b, values: ['p', 'q', 'r'] }, 3],
      ['lpop', { key: b }, 'p'],
      ['ltrim', { key: b, start: 1, stop: 1 }, true],
      ['lrange', { key: b }, ['r']],
      ['zincrby', { key: c, member: 'm', by: 1.5 }, 1.5],
      ['zrank', { key: c, member: 'none' }, null],
      ['zmscore', { key: c, members: ['none', 'm'] }, [null, 1.5]],
      ['zrangebyscore', { key: c, min: 1 }, [['m', 1.5]]],
      ['inspect', { key: c }, expect.objectContaining({ type: 'ZSET' })],
      ['claim', { key: d }, { value: null, lease: expect.any(String) }],
      ['del', { keys: [a, b, d] }, 2],
      ['ttl', { key: a }, -2],
    ];
    const results = await atomically(
      store,
      steps.map(([name, args]) => [name, args]),
    );
    expect(results).toEqual(steps.map(([, , result]) => result));
  });

  test('lets no command come between those of an atomic operation', async () => {
    const { store } = await setUp();
    const many = entries(600).map(({ key }) => `{t}${key}`);
    const write = (value: string): Step[] => [
      ['setMany', { entries: many.map((key) => ({ key, value })) }],
      ['getMany', { keys: many }],
      ['del', { keys: many }],
    ];
    const values = ['x', 'y', 'z'];
    expect(await Promise.all(values.map((value) => atomically(store, write(value))))).toEqual(
      values.map((value) => [Array(600).fill(true), Array(600).fill(value), 600]),
    );
  });

  test('bounds the members that an atomic operation touches', async () => {
    const { store } = await setUp();
    const tooMany = refused('TOO_LARGE', /10,?000/);
    await store.push(a, 'right', names(6000));
    await store.run('sadd', { key: b, members: names(10_000) });
    await store.run('zadd', { key: c, members: names(6000).map((member) => ({ member, score: 1 })) });
    const results = await atomically(store, [
      ['lrange', { key: a }],
      ['smembers', { key: b }],
      ['lrem', { key: a, value: 'm5999' }],
      ['ltrim', { key: a, start: 0, stop: 0 }],
      ['zremrangebyscore', { key: c }],
      ['zremrangebyrank', { key: c, start: 0, stop: -1 }],
      ['lrem', { key: a, value: 'm5999', count: -1 }],
      ['lrem', { key: a, value: 'm5990', count: 1 }],
      ['llen', { key: a }],
      ['zcard', { key: c }],
    ]);
    expect(results).toEqual([names(6000), ...Array(5).fill(tooMany), 1, tooMany, 5999, 6000]);
    const [members, removed] = await atomically(store, [
      ['smembers', { key: b }],
      ['srem', { key: b, members: names(10_000) }],
    ]);
    expect([new Set(members as string[]).size, removed]).toEqual([10_000, 10_000]);
  });

  test('bounds the bytes that an atomic operation reads', async () => {
    const { store } = await setUp();
    const value = 'v'.repeat(ATOMIC_LIMITS.readBytes * 0.625);
    await store.set(a, value);
    const [count, first, ...rest] = await atomically(store, [
      ['incr', { key: b }],
      ['get', { key: a }],
      ['getdel', { key: a }],
      ['getMany', { keys: [b, a] }],
      ['get', { key: b }],
    ]);
    const tooLong = refused('TOO_LARGE', /8388608|8 MiB/);
    expect([count, first === value, ...rest]).toEqual([1, true, tooLong, tooLong, '1']);
    expect(await atomically(store, [['getdel', { key: a }]], { reply: FULL_REPLY })).toEqual([refused('TOO_LARGE')]);
    expect(await store.exists(a)).toBe(true);
  });
}
