import { expect, test } from 'vitest';
import { patientCaller, refusal, type SetUp, type TestStore } from './driver';

const AT_ONCE = { leaseMs: 60_000, waitMs: 0 };

export function describeLeases(setUp: SetUp): void {
  test.each<[string, (store: TestStore) => unknown]>([
    ['a del of the missing key', (store) => store.del(['k'])],
    ['a set', (store) => store.set('k', 'newer', { ttlMs: 1 })],
    ['an incr', (store) => store.incr('k', 1)],
    ['a push and a pop', async (store) => [await store.push('k', 'left', ['a']), await store.pop('k', 'left')]],
    ['a flush', (store) => store.flush()],
  ])('ends a lease on %s', async (_name, command) => {
    const { store, pass } = await setUp();
    const { lease } = await store.claim('k', AT_ONCE);
    await command(store);
    await pass(5);
    expect([await store.set('k', 'stale', { lease }), await store.release('k', lease as string)]).toEqual([
      false,
      false,
    ]);
    expect(await store.get('k')).not.toBe('stale');
  });

  test('keeps a lease against another id and a write that is held back, and shows it as no key', async () => {
    const { store } = await setUp();
    const { lease } = await store.claim('k', AT_ONCE);
    expect([await store.release('k', 'held'), await store.set('k', 'x', { lease: '' })]).toEqual([false, false]);
    expect(await store.set('k', 'x', { when: 'XX', lease })).toBe(false);
    expect([await store.claim('k', AT_ONCE), (await store.scan('*', 10)).keys]).toEqual([
      { value: null, lease: null },
      [],
    ]);
    expect([await store.set('k', 'v', { lease }), await store.set('k', 'w', { lease })]).toEqual([true, false]);
    expect(await store.claim('k', AT_ONCE)).toEqual({ value: 'v', lease: null });
    expect(await refusal(() => store.claim('k', { leaseMs: 0, waitMs: 0 }))).toBe('BAD_USER_INPUT');
  });

  test('gives no lease to a waiter that has left', async () => {
    const { store, pass, runtime } = await setUp();
    const { lease } = await store.claim('k', AT_ONCE);
    const listeners = new Set<() => void>();
    const wait = (_waitMs: number, listener: () => void) => {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    };
    const leaving = store.claim('k', { leaseMs: 60_000, waitMs: 20_000 }, { wait });
    await pass(20);
    for (const listener of listeners) listener();
    await store.release('k', lease as string);
    expect([await leaving, listeners.size]).toEqual([{ value: null, lease: null }, 0]);
    expect((await store.claim('k', { ...AT_ONCE, waitMs: 5000 }, patientCaller(runtime))).lease).not.toBeNull();
  });
}
