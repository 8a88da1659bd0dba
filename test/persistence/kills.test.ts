import { existsSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { seededRandom } from '@ebbcache/engine';
import { expect, test } from 'vitest';
import { eventually } from '../support/websocket';
import { readContents } from './support/contents';
import { dataDirectory } from './support/data-directory';
import { writeEveryType } from './support/every-type';
import { clientOf, createNamespace, entriesOf } from './support/namespace-client';
import { underLoad } from './support/under-load';
import { EvictingWriter, ModelWriter, type Writer } from './support/writers';

const KILLS = 50;
const SEED = 1;
/** Keys that only make a rewrite last long enough for writes to come during it. */
const BALLAST = entriesOf('ballast:', 4000);

test(`${KILLS} kills under load lose no answered write and revive no key`, { timeout: 900_000 }, async () => {
  const directory = dataDirectory();
  const random = seededRandom(SEED);
  let server = await directory.start();
  await createNamespace(server, 'large', { persistence: 'AOF' });
  await createNamespace(server, 'flushed', { persistence: 'AOF', fsync: 'ALWAYS', expiry: 'TIMER' });
  await createNamespace(server, 'full', {
    persistence: 'AOF',
    fsync: 'NO',
    maxmemory: '16kb',
    policy: 'ALLKEYS_RANDOM',
  });
  const evicting = new EvictingWriter('full');
  const writers: Writer[] = [
    ...['a:', 'b:', 'c:'].map((prefix, n) => new ModelWriter(seededRandom(SEED + n + 1), 'large', prefix)),
    new ModelWriter(seededRandom(-SEED), 'flushed', ''),
    evicting,
  ];
  // Between parts of the ballast, so that a rewrite has the writers' keys both before it and behind it.
  for (let start = 0; start < BALLAST.length; start += 400) {
    for (const writer of writers) await writer.write(server);
    await clientOf(server, 'large').write('setMany', { entries: BALLAST.slice(start, start + 400) });
  }
  const draft = `${directory.fileOf('large', 'aof')}.draft`;
  let killsDuringRewrite = 0;

  for (let kill = 0; kill < KILLS; kill++) {
    const running = server;
    const rewrites = kill % 2 === 1 ? ['large', 'flushed', 'full'] : [];
    const { counts, ended, until } = underLoad(running, [
      ...writers.map((writer) => () => writer.write(running)),
      ...rewrites.map((name) => () => clientOf(running, name).write('save')),
    ]);
    // Each task has been answered, so with rewrites the log is one that was made beside these writes.
    await until(() => counts.every((count) => count > 0));
    await setTimeout(random() * 300);
    if (kill % 4 === 1) await until(() => existsSync(draft));
    await running.stop('SIGKILL');
    await ended;
    if (existsSync(draft)) killsDuringRewrite++;

    server = await directory.start();
    expect(existsSync(draft)).toBe(false);
    for (const writer of writers) await writer.verify(server);
  }

  const values = await clientOf(server, 'large').read('getMany', { keys: BALLAST.map(({ key }) => key) });
  expect(values).toEqual(BALLAST.map(({ value }) => value));
  expect(killsDuringRewrite).toBeGreaterThanOrEqual(5);
  expect(evicting.evictedCount).toBeGreaterThan(0);
});

test('a log that rewrote itself keeps every type, and each deadline to the millisecond', async () => {
  const directory = dataDirectory();
  const server = await directory.start();
  const client = await createNamespace(server, 'log', { persistence: 'AOF', defaultTtl: 100_000, ttlJitter: 50 });
  await writeEveryType(client);
  const file = directory.fileOf('log', 'aof');
  const { ino } = statSync(file);
  await client.write('set', { key: 'text', value: 'v'.repeat(1_100_000) });
  await eventually(() => expect(statSync(file).ino).not.toBe(ino));
  await client.write('set', { key: 'text', value: 'after the rewrite' });
  await client.write('rpush', { key: 'new', values: ['after the rewrite'] });
  const before = await readContents(client);

  expect(await readContents(clientOf(await directory.restart(server, 'SIGKILL'), 'log'))).toEqual(before);
});

test('a deadline that passes while the server is down takes its key, unless the key was persisted', async () => {
  const directory = dataDirectory();
  const server = await directory.start();
  const { call } = await createNamespace(server, 'log', { persistence: 'AOF' });
  const writes = [
    call('incr', { key: 'count', ttl: 3 }),
    call('incr', { key: 'count', by: 41 }),
    call('persist', { key: 'count' }),
    call('incr', { key: 'brief', ttl: 3 }),
    call('incr', { key: 'brief' }),
    call('entry', { key: 'brief' }, '{ expiresAt }'),
  ];
  const answer = await server.data(`mutation { ${writes.map((write, n) => `w${n}: ${write}`).join(' ')} }`);
  await server.stop('SIGKILL');
  await eventually(() => expect(Date.now()).toBeGreaterThan(Date.parse(answer.w5.expiresAt)));

  const client = clientOf(await directory.start(), 'log');
  expect(await client.read('stats', {}, '{ keys }')).toEqual({ keys: 1 });
  expect(await client.read('entry', { key: 'count' }, '{ value expiresAt }')).toEqual({ value: '42', expiresAt: null });
});
