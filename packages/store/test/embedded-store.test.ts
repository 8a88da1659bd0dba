import { runToEnd } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { machine } from './support/embedded';
import { describeStoreContract } from './support/store-contract';

describeStoreContract('embedded', async (settings) => {
  const { open, runtime } = machine();
  return { ...(await open(settings)), runtime, pass: (ms) => runtime.advance(ms) };
});

test('a change of hz takes effect at once', async () => {
  const { open, runtime } = machine();
  const { store, configure } = await open({ hz: 1 });
  store.set('k', 'v', { ttlMs: 1 });
  runtime.advance(500);
  expect(store.stats().keys).toBe(1);
  await configure({ hz: 100 });
  runtime.advance(11);
  expect(store.stats().keys).toBe(0);
});

test('closing gives back the memory and the timers', async () => {
  const { open, runtime } = machine();
  const { store, ceiling, close } = await open();
  store.set('k', 'v');
  await close();
  expect([ceiling.reservedBytes, runtime.pendingTimers]).toEqual([0, 0]);
});

test('a command that takes many steps is refused once the store has closed', async () => {
  const { store, close } = await machine().open();
  store.push('k', 'right', Array(10_000).fill('item'));
  const read = store.sliced('lrange', { key: 'k' });
  expect(read.next().done).toBe(false);
  await close();
  expect(() => runToEnd(read)).toThrow(expect.objectContaining({ code: 'NAMESPACE_NOT_FOUND' }));
});

test('each step of a write is in the log before another command can see it', async () => {
  const { open } = machine();
  const { store } = await open({ persistence: 'AOF' });
  const tags = Array.from({ length: 128 }, (_, n) => String(n));
  store.sliced('setMany', { entries: tags.map((key) => ({ key, value: '', tags })) }).next();
  const { keys } = store.stats();
  expect(keys).toBeGreaterThan(0);
  expect(keys).toBeLessThan(128);
  expect((await open({ persistence: 'AOF' })).store.stats().keys).toBe(keys);
});

test('a flush wakes a claim that waits', async () => {
  const { open, settled } = machine();
  const { store } = await open();
  store.claim('k', {});
  const waiting = store.claim('k', { waitMs: 1000 }, { wait: () => () => undefined });
  await settled(store.flush());
  expect(await settled(waiting)).toEqual({ value: null, lease: expect.any(String) });
});
