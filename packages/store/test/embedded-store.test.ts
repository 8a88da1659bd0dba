import { expect, test } from 'vitest';
import { machine } from './support/embedded';
import { describeStoreContract } from './support/store-contract';

describeStoreContract('embedded', async (settings) => {
  const { open, runtime } = machine();
  return { ...(await open(settings)), pass: (ms) => runtime.advance(ms) };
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
