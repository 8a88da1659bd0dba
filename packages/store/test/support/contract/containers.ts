import { CacheError } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { ALL, type Member, refusal, roughTtl, type SetUp } from './driver';

export function describeContainers(setUp: SetUp): void {
  test('takes ten thousand members in one write, and reads ranges of them', async () => {
    const { store } = await setUp();
    const members = Array.from({ length: 10_000 }, (_, n): Member => [`m${n}`, n / 3]);
    const names = members.map(([name]) => name);
    expect(await store.putMembers('sorted', 'ZSET', members)).toBe(10_000);
    expect(await store.readMembers('sorted', 'ZSET', ALL)).toEqual(members);
    expect(await store.readMembers('sorted', 'ZSET', { start: 1, stop: 2, rev: true })).toEqual([
      members[9998],
      members[9997],
    ]);
    expect([await store.readMember('sorted', 'ZSET', 'm1'), await store.readMember('sorted', 'ZSET', 'x')]).toEqual([
      1 / 3,
      null,
    ]);
    expect(await store.push('list', 'right', names)).toBe(10_000);
    expect(await store.readMembers('list', 'LIST', { start: -1, stop: 20_000 })).toEqual([['m9999', '']]);
    expect([await store.removeMembers('sorted', 'ZSET', names), await store.exists('sorted')]).toEqual([10_000, false]);
  });

  test('refuses a container of another type, and makes none from no members', async () => {
    const { store } = await setUp();
    await store.set('k', 'v');
    const commands = [
      () => store.putMembers('k', 'HASH', [['a', 'b']]),
      () => store.putMembers('k', 'SET', []),
      () => store.removeMembers('k', 'ZSET', ['a']),
      () => store.readMembers('k', 'SET', ALL),
      () => store.push('k', 'left', ['a']),
      () => store.pop('k', 'left'),
      () => store.trim('k', ALL),
    ];
    for (const command of commands) expect(await refusal(command)).toBe('WRONG_TYPE');
    expect([await store.push('none', 'left', []), await store.putMembers('none', 'HASH', [])]).toEqual([0, 0]);
    expect([await store.pop('none', 'left'), await store.exists('none'), await store.get('k')]).toEqual([
      null,
      false,
      'v',
    ]);
  });

  test('counts an empty member as one byte of maxEntrySize', async () => {
    const { store } = await setUp({ maxEntrySize: 1024 });
    const push = (count: number) => store.push('list', 'right', Array(count).fill(''));
    expect([await refusal(() => push(1025)), await push(1000)]).toEqual(['TOO_LARGE', 1000]);
    expect([await refusal(() => push(25)), await push(24)]).toEqual(['TOO_LARGE', 1024]);
  });

  test('keeps an item that the reply has no room for', async () => {
    const { store } = await setUp();
    const full = {
      roomBytes: 0,
      reserve() {
        throw new CacheError('TOO_LARGE', 'The reply is full.');
      },
    };
    await store.push('list', 'left', ['only']);
    await store.expire('list', { ttl: 500 });
    await store.set('k', 'v');
    expect(await refusal(() => store.pop('list', 'right', full))).toBe('TOO_LARGE');
    expect(await refusal(() => store.readMembers('list', 'LIST', ALL, full))).toBe('TOO_LARGE');
    expect(await refusal(() => store.getMany(['k'], full))).toBe('TOO_LARGE');
    expect([await roughTtl(store, 'list'), await store.pop('list', 'right')]).toEqual([500, 'only']);
  });
}
