import type { Client, KeyEventBatch, Stats, WatchOptions } from 'ebbcache/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { launch, REPOSITORY, scratchDirectory } from '../support/process';
import { startServer, TEST_TOKEN } from '../support/server';
import { eventually } from '../support/websocket';
import { layCable } from './support/cable';
import { clientOf, times, useServer } from './support/clients';

const server = useServer();

function record(cache: Client, options: WatchOptions = {}) {
  const batches: KeyEventBatch[] = [];
  const onError = vi.fn();
  const stop = cache.watch((batch) => batches.push(batch), { onError, ...options });
  onTestFinished(stop);
  const events = () => batches.flatMap((batch) => batch.events.map(({ kind, key }) => `${kind} ${key}`));
  return {
    batches,
    onError,
    stop,
    begun: () => eventually(() => expect(batches).not.toEqual([])),
    saw: (...expected: string[]) => eventually(() => expect(events()).toEqual(expected)),
    gaps: () => batches.filter(({ gap }) => gap).length,
  };
}

test('watches are filtered, share one connection, and close it when the last stops', async () => {
  const cable = await layCable(server());
  const [cache, writer] = [clientOf(cable), clientOf(server())];
  const [users, deletes] = [record(cache, { pattern: 'user:*' }), record(cache, { kinds: ['DELETED'] })];
  await Promise.all([users.begun(), deletes.begun()]);
  await Promise.all([writer.set('other', ''), writer.set('user:1', ''), writer.del('other')]);
  await Promise.all([users.saw('WRITTEN user:1'), deletes.saw('DELETED other')]);
  expect(cable.connections()).toBe(1);

  users.stop();
  await writer.del('user:1');
  await deletes.saw('DELETED other', 'DELETED user:1');
  await users.saw('WRITTEN user:1');
  deletes.stop();
  await eventually(() => expect(cable.connections()).toBe(0));
  await record(cache).begun();
});

test('a watch resumes after a dropped connection, with no event lost or repeated', async () => {
  const cable = await layCable(server());
  const writer = clientOf(server());
  const watch = record(clientOf(cable));
  await watch.begun();
  await writer.set('before', '');
  await watch.saw('WRITTEN before');
  cable.setFault('cut');
  await eventually(() => expect(watch.onError.mock.calls.length).toBeGreaterThan(1));
  await writer.set('during', '');
  cable.setFault(undefined);

  await watch.saw('WRITTEN before', 'WRITTEN during');
  expect(watch.gaps()).toBe(0);
  expect(watch.onError.mock.calls[0]).toMatchObject([{ code: 'NETWORK_ERROR' }, true]);
});

test('a watch that missed more than the server keeps gets a gap', async () => {
  const cable = await layCable(server());
  const writer = clientOf(server());
  const watch = record(clientOf(cable));
  await watch.begun();
  cable.setFault('cut');
  const entries = times(6000, (index) => ({ key: String(index), value: '' }));
  await Promise.all([writer.setMany(entries), writer.setMany(entries)]);
  cable.setFault(undefined);

  await eventually(() => expect(watch.gaps()).toBe(1));
});

test("a watch goes on past its token's expiry, with what happened meanwhile", async () => {
  const admin = clientOf(server());
  const token = vi
    .fn(async () => {
      await admin.set('between', '');
      return (await admin.createToken([{}])).token;
    })
    .mockImplementationOnce(async () => (await admin.createToken([{}], { ttl: 3 })).token);
  const watch = record(clientOf(server(), { token }));

  await watch.saw('WRITTEN between');
  expect([watch.gaps(), token.mock.calls.length]).toEqual([0, 2]);
  expect(watch.onError).not.toHaveBeenCalled();
});

test('a watch can start from the cursor of another', async () => {
  const cache = clientOf(server());
  const first = record(cache);
  await first.begun();
  await cache.set('a', '');
  await record(cache, { after: first.batches[0].cursor }).saw('WRITTEN a');
});

test('a watch goes on across a restart, and gets a gap', async () => {
  const scratch = scratchDirectory();
  onTestFinished(scratch.remove);
  const first = await startServer({ dataDir: scratch.path });
  const cache = clientOf(first);
  const watch = record(cache);
  await watch.begun().finally(first.stop);
  const second = await startServer({ dataDir: scratch.path, port: first.port });
  onTestFinished(async () => void (await second.stop()));

  await eventually(() => expect(watch.gaps()).toBe(1));
  await cache.set('after', '');
  await watch.saw('WRITTEN after');
});

test('a watch ends, and says why, when trying again cannot help', async () => {
  const watches = [
    record(clientOf(server(), { token: 'wrong' })),
    record(clientOf(server(), { namespace: 'none' })),
    record(clientOf(server()), { kinds: ['BORN' as never] }),
  ];
  await eventually(() =>
    expect(watches.map(({ onError }) => onError.mock.calls)).toMatchObject(
      ['UNAUTHENTICATED', 'NAMESPACE_NOT_FOUND', 'BAD_USER_INPUT'].map((code) => [[{ code }, false]]),
    ),
  );
});

test('a connection that never answers is given up and tried again', async () => {
  const cable = await layCable(server());
  cable.setFault('mute');
  const watch = record(clientOf(cable, { timeoutMs: 2000 }));
  await eventually(() => expect(watch.onError.mock.calls[0]).toMatchObject([{ code: 'TIMEOUT' }, true]));
  cable.setFault(undefined);
  await watch.begun();
});

test('live stats go on after a listener throws and a connection drops', async () => {
  const cable = await layCable(server());
  const onError = vi.fn();
  const failure = new Error('A fault in the listener');
  const listener = vi.fn<(stats: Stats) => void>().mockImplementationOnce(() => {
    throw failure;
  });
  onTestFinished(clientOf(cable, { onError }).watchStats(listener, { intervalMs: 100 }));
  await eventually(() => expect(listener.mock.calls.length).toBeGreaterThan(1));
  expect(onError.mock.calls).toEqual([[failure]]);

  cable.setFault('cut');
  cable.setFault(undefined);
  await clientOf(server()).set('a', '');
  await eventually(() => expect(listener.mock.lastCall).toMatchObject([{ namespace: 'default', keys: 1 }]));
});

test('a process ends by itself once its watches have stopped, connected or not', async () => {
  const script = `
    const { createClient } = await import('${REPOSITORY}/packages/client/dist/client-node.js');
    const connect = () => createClient({ url: '${server().url}/graphql', token: '${TEST_TOKEN}', timeoutMs: 600000 });
    connect().watchStats(() => {})();
    setImmediate(connect().watchStats(() => {}));
    const stop = connect().watchStats(({ namespace }) => { console.log(namespace); stop(); });`;
  const running = launch(process.execPath, ['--input-type=module', '--eval', script]);
  onTestFinished(() => void running.child.kill());
  expect([await running.exited, running.stdout(), running.stderr()]).toEqual([0, 'default\n', '']);
});
