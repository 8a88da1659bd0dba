import { assertBackendSettings, inspectBackend } from '@ebbcache/store';
import { expect, test, vi } from 'vitest';
import { describeWith } from '../support/requirements';
import { VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { configOf, hostAt, NO_COMMIT, openStore, ownValkey } from './support/stores';

describeWith("a backend's settings", VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  test('stay as they are, with its data, when a namespace attaches and is deleted', async () => {
    const valkey = await ownValkey(program, ['--maxmemory-policy', 'volatile-lfu', '--hz', '20']);
    await valkey.client.set('theirs', 'v');
    const before = await valkey.client.config('GET', 'maxmemory*', 'hz', 'lfu*', 'activedefrag');
    const { settings } = await inspectBackend(hostAt(valkey.url));
    expect(settings).toMatchObject({ maxmemory: 0, policy: 'VOLATILE_LFU', hz: 20, persistence: 'NONE' });
    const { store } = await openStore(valkey.url, settings);
    expect(await store.inspect('theirs')).toMatchObject({ idleMs: null, frequency: 5 });
    expect(await store.stats()).toMatchObject({ keys: 1, maxmemory: 0, hits: 0, misses: 0 });
    await store.destroy();
    expect(await valkey.client.config('GET', 'maxmemory*', 'hz', 'lfu*', 'activedefrag')).toEqual(before);
    expect(await valkey.client.get('theirs')).toBe('v');
  });

  test('change together, or not at all', async () => {
    const valkey = await ownValkey(program);
    const { store, settings } = await openStore(valkey.url);
    const names = ['maxmemory-policy', 'maxmemory', 'maxmemory-samples', 'lfu-log-factor', 'lfu-decay-time', 'hz'];
    const present = () => Promise.all(names.map((name) => configOf(valkey, name)));
    const change = {
      policy: 'VOLATILE_TTL',
      maxmemory: 9e6,
      samples: 7,
      lfuLogFactor: 2,
      lfuDecayTime: 3,
      hz: 50,
    } as const;
    const commit = vi.fn(() => Promise.reject(new Error('No database')));
    await expect(store.configure({ ...settings, ...change, expiry: 'TIMER' }, commit)).rejects.toThrow('TIMER');
    await expect(store.configure({ ...settings, lfuLogFactor: 2 ** 31 }, commit)).rejects.toThrow('at most');
    await expect(store.configure({ ...settings, ...change }, commit)).rejects.toThrow('No database');
    expect([commit.mock.calls.length, await present()]).toEqual([
      1,
      ['allkeys-lru', '268435456', '5', '10', '1', '10'],
    ]);
    await store.configure({ ...settings, ...change }, NO_COMMIT);
    expect(await present()).toEqual(['volatile-ttl', '9000000', '7', '2', '3', '50']);
  });

  test('take activeDefrag only if the server can', async () => {
    const valkey = await ownValkey(program);
    const { store, settings } = await openStore(valkey.url);
    const outcome = await store.configure({ ...settings, activeDefrag: true }, NO_COMMIT).catch(({ code }) => code);
    expect(outcome).toBe((await configOf(valkey, 'activedefrag')) === 'yes' ? undefined : 'UNSUPPORTED');
  });

  test.each([
    ['CONFIG is removed', ['--rename-command', 'CONFIG', ''], 'unknown command'],
    ['CONFIG SET is denied', ['--user', 'default', 'on', 'nopass', '~*', '+@all', '-config|set'], 'NOPERM'],
  ])('are read-only where %s', async (_name, args, reply) => {
    const valkey = await ownValkey(program, ['--maxmemory', '50000000', '--maxmemory-policy', 'allkeys-lfu', ...args]);
    const profile = await inspectBackend(hostAt(valkey.url));
    const { store, settings, logged } = await openStore(valkey.url, profile.settings);
    const refusal = expect.objectContaining({ code: 'UNSUPPORTED', message: expect.stringContaining(reply) });
    expect(settings).toMatchObject({ maxmemory: 50_000_000, policy: 'ALLKEYS_LFU' });
    expect(store.status()).toMatchObject({ state: 'READY', settingLimits: profile.settingLimits });
    expect(profile.settingLimits).toContainEqual({
      setting: 'maxmemory',
      choices: null,
      reason: expect.stringContaining(reply),
    });
    expect(() => assertBackendSettings({ ...settings, maxmemory: 0 }, profile)).toThrow(refusal);
    await expect(store.configure({ ...settings, policy: 'NOEVICTION' }, NO_COMMIT)).rejects.toThrow(refusal);
    await store.configure({ ...settings, defaultTtl: 1000 }, NO_COMMIT);
    await store.set('k', 'v');
    expect([(await store.ttl('k')) > 900, logged]).toEqual([true, []]);
  });
});
