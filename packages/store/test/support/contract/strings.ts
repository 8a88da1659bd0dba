import { expect, test } from 'vitest';
import { entries, refusal, roughTtl, type SetUp } from './driver';

const FAR_MS = Date.UTC(9000, 0, 1);

export function describeStrings(setUp: SetUp): void {
  test('returns any text exactly, under any key', async () => {
    const { store } = await setUp();
    const texts = [
      '',
      'null',
      '1e3',
      'a\0\r\n😀',
      '__proto__',
      '{}a}',
      'q:{}:{"a":1}',
      '{é}x',
      'a}b{',
      'é'.repeat(4096),
    ];
    for (const text of texts) await store.set(text, text);
    expect(await store.getMany([...texts, ...texts])).toEqual([...texts, ...texts]);
    expect(await store.del(texts)).toBe(texts.length);
  });

  test('reads and deletes thousands of keys at once', async () => {
    const { store } = await setUp();
    const keys = entries(3000).map(({ key }) => key);
    await store.setMany(keys.map((key) => ({ key, value: key })));
    expect(await store.getMany(keys)).toEqual(keys);
    expect([await store.del(keys), await store.del([]), await store.getMany([])]).toEqual([3000, 0, []]);
  });

  test('refuses bad input, and changes nothing', async () => {
    const { store } = await setUp({ maxEntrySize: 1024 });
    await store.set('k', 'v');
    const bad = [
      () => store.get('\ud800'),
      () => store.set('k', '\ud800'),
      () => store.del(['k', '\ud800']),
      () => store.set('k', 'x', { ttl: 1, keepTtl: true }),
      () => store.set('k', 'x', { ttlMs: -1 }),
      () => store.set('k', 'x', { ifValue: 'v', when: 'NX' }),
      () => store.set('k', 'x', { expiresAt: Date.UTC(10_000, 0, 1) }),
      () => store.expire('k', { ttl: 1, when: ['GT', 'LT'] }),
      () => store.expire('k', {}),
    ];
    for (const command of bad) expect(await refusal(command)).toBe('BAD_USER_INPUT');
    expect(await refusal(() => store.set('k', 'é'.repeat(513)))).toBe('TOO_LARGE');
    expect(await refusal(() => store.push('list', 'left', ['é'.repeat(513)]))).toBe('TOO_LARGE');
    expect(await refusal(() => store.exists('k'.repeat(8193)))).toBe('TOO_LARGE');
    expect(await store.entry('k')).toEqual({ value: 'v', expiresAtMs: null });
  });

  test('sets only if its conditions hold', async () => {
    const { store } = await setUp();
    expect([await store.set('k', 'a', { when: 'XX' }), await store.set('k', 'a', { ifValue: '' })]).toEqual([
      false,
      false,
    ]);
    expect([await store.set('k', '', { when: 'NX' }), await store.set('k', 'b', { when: 'NX' })]).toEqual([
      true,
      false,
    ]);
    expect([await store.set('k', 'c', { ifValue: 'x' }), await store.set('k', 'd', { ifValue: '' })]).toEqual([
      false,
      true,
    ]);
    expect([await store.set('k', 'e', { when: 'NX', keepTtl: true }), await store.get('k')]).toEqual([false, 'd']);
    await store.push('list', 'left', ['a']);
    expect(await refusal(() => store.set('list', 'v', { ifValue: 'a' }))).toBe('WRONG_TYPE');
    expect([await store.getMany(['list']), await store.set('list', 'v')]).toEqual([[null], true]);
  });

  test('gives defaultTtl to new keys and to sets that name no expiry', async () => {
    const { store } = await setUp({ defaultTtl: 1000 });
    await store.set('plain', 'v');
    await store.set('new', 'v', { keepTtl: true });
    await store.incr('count', 1);
    await store.push('list', 'left', ['a']);
    await store.set('kept', 'v', { ttl: 500 });
    await store.set('kept', 'w', { keepTtl: true });
    await store.set('lasting', '1', { persist: true });
    await store.set('lasting', '2', { keepTtl: true });
    await store.incr('lasting', 1, 300);
    await store.putMembers('set', 'SET', [['a', '']]);
    await store.persist('set');
    await store.putMembers('set', 'SET', [['b', '']]);
    const keys = ['plain', 'new', 'count', 'list', 'kept', 'lasting', 'set'];
    expect(await Promise.all(keys.map((key) => roughTtl(store, key)))).toEqual([1000, 1000, 1000, 1000, 500, -1, -1]);
  });

  test('jitters a span, and never a deadline', async () => {
    const { store } = await setUp({ ttlJitter: 1000 });
    await store.setMany(entries(100, { ttl: 1000 }));
    const ttls = await Promise.all(entries(100).map(({ key }) => roughTtl(store, key)));
    expect([Math.min(...ttls) >= 1000, Math.max(...ttls) <= 2000, new Set(ttls).size > 5]).toEqual([true, true, true]);
    await store.set('k', 'v', { expiresAt: FAR_MS });
    expect(await store.entry('k')).toEqual({ value: 'v', expiresAtMs: FAR_MS });
  });

  test('expires under conditions, and at once for a deadline in the past', async () => {
    const { store, pass } = await setUp();
    await store.setMany(entries(4));
    const expire = (ttl: number, ...when: ('NX' | 'XX' | 'GT' | 'LT')[]) => store.expire('key:0', { ttl, when });
    expect([await expire(500, 'XX'), await expire(500, 'GT'), await expire(500, 'NX', 'NX')]).toEqual([
      false,
      false,
      true,
    ]);
    expect([await expire(900, 'LT'), await expire(900, 'XX', 'GT'), await expire(-1, 'NX')]).toEqual([
      false,
      true,
      false,
    ]);
    expect([await expire(0), await store.expire('key:1', { expiresAt: -5 })]).toEqual([true, true]);
    expect([await store.set('key:2', 'v', { expiresAt: 0 }), await store.expire('key:3', { ttlMs: 5 })]).toEqual([
      true,
      true,
    ]);
    await pass(20);
    expect(await store.getMany(entries(4).map(({ key }) => key))).toEqual([null, null, null, null]);
    expect([await store.persist('key:3'), await expire(5), await store.pttl('key:3')]).toEqual([false, false, -2]);
  });

  test('counts within ±(2^53 − 1), on plain integers only', async () => {
    const { store } = await setUp();
    const max = Number.MAX_SAFE_INTEGER;
    expect([await store.incr('n', max, 500), await store.incr('m', -max)]).toEqual([max, -max]);
    await expect(async () => store.incr('n', 1)).rejects.toThrow('The result would be outside');
    expect(await refusal(() => store.incr('m', -1))).toBe('NOT_AN_INTEGER');
    expect([await store.getMany(['n', 'm']), await roughTtl(store, 'n')]).toEqual([[`${max}`, `${-max}`], 500]);
    for (const text of ['01', ' 1', '1.0', '', '-0', '9007199254740992', '9007199254740993', '-9223372036854775808']) {
      await store.set('k', text);
      await expect(async () => store.incr('k', -5)).rejects.toThrow('not a plain decimal integer');
      expect(await store.get('k')).toBe(text);
    }
    await store.push('list', 'left', ['1']);
    expect(await refusal(() => store.incr('list', 1))).toBe('WRONG_TYPE');
  });
}
