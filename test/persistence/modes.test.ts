import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { codesOf } from '../support/http';
import { type Contents, readContents } from './support/contents';
import { dataDirectory } from './support/data-directory';
import { writeEveryType } from './support/every-type';
import { clientOf, createNamespace, entriesOf } from './support/namespace-client';

const KEEPING_MODES = ['WARM_RESTART', 'SNAPSHOT', 'AOF'] as const;
const MODES = ['NONE', ...KEEPING_MODES] as const;
const nameOf = (...parts: string[]) => parts.join('-').toLowerCase();

test('a clean stop keeps every key unless the mode is NONE, and a kill after it empties WARM_RESTART', async () => {
  const directory = dataDirectory();
  const first = await directory.start();
  const written: Record<string, Contents> = {};
  for (const persistence of MODES) {
    written[persistence] = await writeEveryType(await createNamespace(first, nameOf(persistence), { persistence }));
  }
  expect(await first.stop()).toBe(0);
  expect(Object.keys(directory.checksums()).map((file) => statSync(file).mode & 0o777)).toEqual(Array(4).fill(0o600));

  const second = await directory.start();
  expect(directory.extensionsOf(nameOf('WARM_RESTART'))).toEqual([]);
  for (const mode of MODES) {
    expect(await readContents(clientOf(second, nameOf(mode)))).toEqual(mode === 'NONE' ? {} : written[mode]);
  }

  const third = await directory.restart(second, 'SIGKILL');
  for (const mode of MODES) {
    const survivesKill = mode === 'SNAPSHOT' || mode === 'AOF';
    expect(await readContents(clientOf(third, nameOf(mode)))).toEqual(survivesKill ? written[mode] : {});
  }
});

test('the keys that were hot before a restart are not the first to be evicted after it', async () => {
  const directory = dataDirectory();
  const first = await directory.start();
  const configs = KEEPING_MODES.flatMap((persistence) =>
    ['ALLKEYS_LRU', 'ALLKEYS_LFU'].map((policy) => ({ persistence, policy, samples: 64 })),
  );
  const entries = entriesOf('key:', 500);
  // Spread out, so that neither the order of writing nor that of loading favours them.
  const hotKeys = entries.filter((_, n) => n % 20 === 0).map(({ key }) => key);
  for (const config of configs) {
    const client = await createNamespace(first, nameOf(config.persistence, config.policy), config);
    await client.write('setMany', { entries });
    await client.read('getMany', { keys: Array(20).fill(hotKeys).flat() });
  }

  const second = await directory.restart(first, 'SIGTERM');
  for (const { persistence, policy } of configs) {
    const client = clientOf(second, nameOf(persistence, policy));
    await client.configure({ maxmemory: '50kb' });
    expect((await client.read('stats', {}, '{ evictedKeys }')).evictedKeys).toBeGreaterThan(250);
    expect(await client.read('getMany', { keys: hotKeys })).not.toContain(null);
  }
});

test('after a kill, SNAPSHOT is as it was at the last save, unless it was flushed since', async () => {
  const directory = dataDirectory();
  const first = await directory.start();
  const saved = await createNamespace(first, 'saved', { persistence: 'SNAPSHOT' });
  const flushed = await createNamespace(first, 'flushed', { persistence: 'SNAPSHOT' });
  await writeEveryType(flushed);
  await flushed.write('save');
  await flushed.write('flushNamespace');
  expect(codesOf(await first.send('mutation { save }'))).toEqual(['UNSUPPORTED']);
  const atSave = await writeEveryType(saved);
  await saved.write('save');
  await saved.write('del', { keys: ['text'] });
  await saved.write('set', { key: 'later', value: 'v' });

  const second = await directory.restart(first, 'SIGKILL');
  expect(await readContents(clientOf(second, 'saved'))).toEqual(atSave);
  expect(await readContents(clientOf(second, 'flushed'))).toEqual({});
});

test.each(['SIGTERM', 'SIGKILL'] as const)(
  'after any change of mode, %s keeps what the new mode does',
  async (signal) => {
    const FILES = { NONE: [], WARM_RESTART: [], SNAPSHOT: ['snapshot'], AOF: ['aof'] };
    const directory = dataDirectory();
    const first = await directory.start();
    const changes = MODES.flatMap((from) => MODES.filter((to) => to !== from).map((to) => ({ from, to })));
    const kept: Record<string, (string | null)[]> = {};
    for (const { from, to } of changes) {
      const name = nameOf(from, to);
      const client = await createNamespace(first, name, { persistence: from });
      await client.write('set', { key: 'before', value: 'v' });
      if (from === 'SNAPSHOT') await client.write('save');
      await client.configure({ persistence: to });
      expect(directory.extensionsOf(name)).toEqual(FILES[to]);
      await client.write('set', { key: 'after', value: 'v' });
      const keepsAll = signal === 'SIGTERM' ? to !== 'NONE' : to === 'AOF';
      kept[name] = keepsAll ? ['v', 'v'] : [to === 'SNAPSHOT' ? 'v' : null, null];
    }

    const second = await directory.restart(first, signal);
    const found: typeof kept = {};
    for (const name of Object.keys(kept)) {
      found[name] = await clientOf(second, name).read('getMany', { keys: ['before', 'after'] });
    }
    expect(found).toEqual(kept);
  },
);

test('a change to AOF misses none of the writes that come during it', async () => {
  const directory = dataDirectory();
  const first = await directory.start();
  const client = clientOf(first, 'default');
  await client.write('rpush', { key: 'early', values: ['v'] });
  for (const prefix of ['a', 'b', 'c']) await client.write('setMany', { entries: entriesOf(prefix, 3000) });
  let isChanging = true;
  const changed = client.configure({ persistence: 'AOF' }).finally(() => {
    isChanging = false;
  });
  while (isChanging) await Promise.all(['early', 'late'].map((key) => client.write('rpush', { key, values: ['v'] })));
  await changed;
  const before = await readContents(client, '[el]*');

  const restarted = clientOf(await directory.restart(first, 'SIGKILL'), 'default');
  expect(await readContents(restarted, '[el]*')).toEqual(before);
  expect(await restarted.read('stats', {}, '{ keys }')).toEqual({ keys: 9002 });
});
