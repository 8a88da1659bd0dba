import { setTimeout } from 'node:timers/promises';
import { seededRandom } from '@ebbcache/engine';
import { expect, test } from 'vitest';
import { dataDirectory } from './support/data-directory';
import { clientOf, createNamespace, entriesOf } from './support/namespace-client';
import { underLoad } from './support/under-load';

const KILLS = 4;
const COUNTERS = ['first', 'middle', 'last'];

test.each(['AOF', 'SNAPSHOT'])('kills during saves leave no half of an atomic operation under %s', async (mode) => {
  const directory = dataDirectory();
  const random = seededRandom(1);
  let server = await directory.start();
  const { call, write } = await createNamespace(server, 'bank', { persistence: mode });
  // Far apart, so that a save meets them at different times.
  for (const key of COUNTERS) {
    await write('incr', { key, by: 0 });
    await write('setMany', { entries: entriesOf(`ballast:${key}:`, 1500) });
  }
  const counts = COUNTERS.map((key) => `${key}: ${call('incr', { key })}`).join(' ');
  const operation = `mutation @atomic { ${counts} ${call('rpush', { key: 'journal', values: ['x'] })} }`;
  let answered = 0;

  for (let kill = 0; kill < KILLS; kill++) {
    const running = server;
    const count = async () => {
      const { first } = await running.data(operation);
      answered = Math.max(answered, first);
    };
    const load = underLoad(running, [count, count, count, () => clientOf(running, 'bank').write('save')]);
    await load.until(() => load.counts.every((done) => done > 1));
    await setTimeout(random() * 200);
    await running.stop('SIGKILL');
    await load.ended;

    server = await directory.start();
    const client = clientOf(server, 'bank');
    const length = await client.read('llen', { key: 'journal' });
    expect(await client.read('getMany', { keys: COUNTERS })).toEqual(COUNTERS.map(() => String(length)));
    expect(length).toBeGreaterThanOrEqual(mode === 'AOF' ? answered : 1);
  }
});
