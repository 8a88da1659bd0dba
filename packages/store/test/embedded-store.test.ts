import { seededRandom } from '@ebbcache/engine';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS, EmbeddedStore, MemoryAccount, type NamespaceSettings, Scheduler } from '../src';
import { describeStoreContract } from './support/store-contract';
import { TestRuntime } from './support/test-runtime';

function open(settings: NamespaceSettings) {
  const runtime = new TestRuntime();
  const ceiling = new MemoryAccount();
  const store = new EmbeddedStore(settings, {
    runtime,
    ceiling,
    random: seededRandom(1),
    scheduler: new Scheduler(runtime),
  });
  return { store, runtime, ceiling, pass: (ms: number) => runtime.advance(ms) };
}

describeStoreContract('embedded', open);

test('a change of hz takes effect at once', () => {
  const { store, pass } = open({ ...DEFAULT_SETTINGS, hz: 1 });
  store.set('k', 'v', { ttlMs: 1 });
  pass(500);
  expect(store.stats().keys).toBe(1);
  void store.configure({ ...DEFAULT_SETTINGS, hz: 100 });
  pass(11);
  expect(store.stats().keys).toBe(0);
});

test('closing gives back the memory and the timers', async () => {
  const { store, runtime, ceiling } = open(DEFAULT_SETTINGS);
  store.set('k', 'v');
  await store.close();
  expect([ceiling.reservedBytes, runtime.pendingTimers]).toEqual([0, 0]);
});
