import { mkdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { inspectBackend } from '@ebbcache/store';
import { expect, test } from 'vitest';
import { TestRuntime } from '../../packages/store/test/support/test-runtime';
import { describeWith } from '../support/requirements';
import { eventually, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { startProxy } from './support/proxy';
import { infoOf } from './support/reads';
import {
  configOf,
  expectUnavailable,
  hostAt,
  NO_COMMIT,
  openStore,
  ownValkey,
  PATIENT,
  ready,
  UNAVAILABLE,
} from './support/stores';

describeWith('a backend in trouble', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  test('that is down refuses every command, and gets the latest settings when it is back', async () => {
    const valkey = await ownValkey(program);
    const { store, settings, logged } = await openStore(valkey.url);
    await store.get('k');
    await store.claim('k', { leaseMs: 60_000, waitMs: 0 });
    const waiting = store.claim('k', { leaseMs: 60_000, waitMs: 20_000 }, PATIENT).catch((error: Error) => error);
    const before = await store.stats();
    await valkey.kill();
    const commands = [
      () => store.get('k'),
      () => store.incr('k', 1),
      () => store.scan('*', 10),
      () => store.stats(),
      () => store.survey(),
      () => store.flush(),
      () => inspectBackend(hostAt(valkey.url)),
    ];
    for (const command of commands) await expectUnavailable(command);
    expect(await waiting).toMatchObject(UNAVAILABLE);
    expect(store.status()).toMatchObject({ state: 'UNAVAILABLE', message: expect.stringContaining('"big"') });
    await store.configure({ ...settings, samples: 9 }, NO_COMMIT);
    await store.shrink();

    await valkey.restart();
    await ready(store);
    expect([await store.get('k'), (await store.stats()).misses]).toEqual([null, before.misses + 1]);
    await eventually('the setting is applied', async () => (await configOf(valkey, 'maxmemory-samples')) === '9');
    expect(logged.at(-1)).toContain('is connected again');
  });

  test('that hangs is refused, also at the start, and recovers', async () => {
    const valkey = await ownValkey(program);
    const { store } = await openStore(valkey.url);
    await store.set('k', 'v');
    valkey.hang();
    const [late] = await Promise.all([
      openStore(valkey.url),
      expectUnavailable(() => store.get('k')),
      expectUnavailable(() => inspectBackend(hostAt(valkey.url))),
    ]);
    expect(store.status().message).toContain('does not answer');
    await expect(store.set('k', 'never sent')).rejects.toMatchObject(UNAVAILABLE);
    valkey.resume();
    await Promise.all([ready(store), ready(late.store)]);
    expect([await store.get('k'), await late.store.get('k')]).toEqual(['v', 'v']);
  });

  test('that is down is refused with no wait for a timer', async () => {
    const valkey = await ownValkey(program);
    const stoppedClock = new TestRuntime();
    const { store } = await openStore(valkey.url, {}, stoppedClock);
    await valkey.kill();
    await expectUnavailable(() => store.get('k'));
    await expectUnavailable(() => store.stats());
    await expectUnavailable(() => inspectBackend(hostAt(valkey.url, [], stoppedClock)));
  });

  test("that hangs is refused within 2 s by the store's clock, also at the start", async () => {
    const valkey = await ownValkey(program);
    const clock = new TestRuntime();
    const { store } = await openStore(valkey.url, {}, clock);
    valkey.hang();
    const refusals = [() => store.get('k'), () => inspectBackend(hostAt(valkey.url, [], clock))].map(expectUnavailable);
    const late = openStore(valkey.url, {}, clock);
    await setImmediate();
    clock.advance(2000);
    await Promise.all(refusals);
    expect([store, (await late).store].map((each) => each.status().state)).toEqual(['UNAVAILABLE', 'UNAVAILABLE']);
  });

  test('that hangs is owed a bounded number of commands', async () => {
    const valkey = await ownValkey(program);
    const { store } = await openStore(valkey.url);
    valkey.hang();
    const gets = Array.from({ length: 105_000 }, () => store.get('k').catch((error: Error) => error.message));
    expect(await gets.at(-1)).toContain('too many commands');
    expect(await gets[0]).toContain('does not answer');
  });

  test('is not blamed for a pause of this process', async () => {
    const { store } = await openStore((await ownValkey(program)).url);
    const answer = store.get('k');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1800);
    expect(await answer).toBeNull();
  });

  test('is not sent a write again when its reply is lost', async () => {
    const valkey = await ownValkey(program);
    const proxy = await startProxy(valkey.port);
    const { store } = await openStore(`redis://127.0.0.1:${proxy.port}`);
    proxy.dropReplyTo('visits');
    await expect(store.incr('visits', 1)).rejects.toThrow('may or may not have been applied');
    await eventually('it answers again', () => store.exists('visits'));
    expect(await store.get('visits')).toBe('1');
  });

  test('behind a slow link takes a long value, and the commands behind it', async () => {
    const valkey = await ownValkey(program, ['--requirepass', 'secret'], undefined, { password: 'secret' });
    const proxy = await startProxy(valkey.port);
    const { store, logged } = await openStore(`redis://:secret@127.0.0.1:${proxy.port}`, { maxEntrySize: 2 ** 23 });
    proxy.throttle(2_000_000);
    expect(await Promise.all([store.set('long', 'v'.repeat(6_000_000)), store.incr('n', 1)])).toEqual([true, 1]);
    expect([await valkey.client.strlen('long'), logged]).toEqual([6_000_000, []]);
    await eventually('the spare connection is closed', async () => (await infoOf(valkey, 'connected_clients')) === 3);
  });

  test('that hangs is given no extra time for a long value', async () => {
    const valkey = await ownValkey(program);
    const clock = new TestRuntime();
    const { store } = await openStore(valkey.url, { maxEntrySize: 2 ** 23 }, clock);
    valkey.hang();
    const refusal = expectUnavailable(() => store.set('long', 'v'.repeat(6_000_000)));
    await setImmediate();
    clock.advance(2250);
    await refusal;
  });

  test('whose connection alone is dead gives up a long value after the time for its size', async () => {
    const proxy = await startProxy((await ownValkey(program)).port);
    const { store } = await openStore(`redis://127.0.0.1:${proxy.port}`);
    proxy.hold();
    await expect(store.set('long', 'v'.repeat(60_000))).rejects.toThrow('does not answer');
    await ready(store);
  });

  test('is not ready while a failed save or a lack of replicas makes it refuse writes', async () => {
    const valkey = await ownValkey(program, ['--save', '3600 1000']);
    const { store } = await openStore(valkey.url);
    const degraded = (cause: string) =>
      expect.poll(() => store.status()).toMatchObject({ state: 'DEGRADED', message: expect.stringContaining(cause) });
    const obstacle = join(await configOf(valkey, 'dir'), 'dump.rdb');
    mkdirSync(obstacle);
    await valkey.client.bgsave();
    await degraded('refuses writes: its last BGSAVE failed');
    await expect(store.set('k', 'v')).rejects.toThrow('MISCONF');
    expect(await store.get('k')).toBeNull();

    await valkey.client.config('SET', 'stop-writes-on-bgsave-error', 'no');
    await ready(store);
    expect(await store.set('k', 'v')).toBe(true);
    rmdirSync(obstacle);
    await valkey.client.config('SET', 'min-replicas-to-write', 1);
    await degraded('min-replicas-to-write');
  });

  test('that has forgotten its scripts is given them again', async () => {
    const valkey = await ownValkey(program);
    const { store } = await openStore(valkey.url);
    await store.incr('n', 1);
    await valkey.client.script('FLUSH');
    expect(await Promise.all([store.incr('n', 1), store.incr('n', 1)])).toEqual([2, 3]);
  });
});
