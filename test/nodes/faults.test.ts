import { expect, onTestFinished, test } from 'vitest';
import { startProxy } from '../backends/support/proxy';
import { callsOf } from '../backends/support/stores';
import { connectTo, queryOnce } from '../support/postgres';
import { eventually } from '../support/valkey';
import {
  attach,
  configOf,
  configure,
  createApiKey,
  describeWithServers,
  errorOf,
  sendAs,
  startNode,
  startSharedPair,
} from './support/nodes';

/** Of three changes each: so many that the test could not end if each waited out a timeout of its own. */
const ROUNDS = 50;

const roundTrip = (namespace: string) =>
  `mutation { set(namespace: "${namespace}", key: "k", value: "v") entry(namespace: "${namespace}", key: "k") { value } }`;
const WORKED = { data: { set: true, entry: { value: 'v' } } };

describeWithServers('faults', (servers) => {
  test.each([
    ['down', 'kill', 'restart'],
    ['hung', 'hang', 'resume'],
  ] as const)('with PostgreSQL %s, keys are served, changes fail, a node stops, and all recovers', async (...row) => {
    const [, fail, mend] = row;
    const { a, b, env } = await startSharedPair(servers);
    const { secret } = await createApiKey(a);
    await servers.postgres[fail]();
    try {
      const changes = Array.from({ length: ROUNDS }, (_, index) => [
        configure('shared', 'hz: 99'),
        `mutation { createNamespace(name: "new-${index}") { id } }`,
        'mutation { createApiKey(name: "new", access: READ) { secret } }',
      ]);
      const answers = Promise.all(changes.flat().map((change) => a.send(change)));
      for (const name of ['shared', 'default']) expect(await sendAs(a, secret, roundTrip(name))).toEqual(WORKED);
      expect(await b.send(roundTrip('shared'))).toEqual(WORKED);
      const stopped = b.stop();
      for (const answer of await answers) {
        expect(errorOf(answer)).toMatch(/^STORAGE_FAILED: .*Cannot use the database postgresql:\/\/127\S+: \S/);
      }
      expect(await stopped).toBe(0);
      expect((await fetch(`${a.url}/readyz`)).status).toBe(200);
    } finally {
      await servers.postgres[mend]();
    }

    await eventually('changes work', () => a.data(configure('shared', 'samples: 7')));
    const restarted = await startNode(env, b.dataDir);
    expect(await configOf(restarted, 'shared', 'hz samples')).toEqual({ hz: 10, samples: 7 });
    await restarted.data(configure('shared', 'hz: 30'));
    await eventually('changes arrive', async () => (await configOf(a, 'shared', 'hz')).hz === 30);
    expect(a.stderr()).toMatch(/do not arrive[\s\S]*arrive again/);
  });

  test('a node that was cut off, and reaches the backend first, does not put older settings back', async () => {
    const backend = await servers.startBackend();
    const databaseUrl = new URL(await servers.postgres.createDatabase());
    const a = await startNode({ EBB_DATABASE_URL: databaseUrl.href, EBB_BACKENDS: `big=${backend.url}` });
    await a.data(attach('shared', 'big'));
    await a.data(configure('shared', 'maxmemory: "5mb", policy: ALLKEYS_LRU'));
    const [toDatabase, toBackend] = [await startProxy(servers.postgres.port), await startProxy(backend.port)];
    databaseUrl.port = String(toDatabase.port);
    const b = await startNode({
      EBB_DATABASE_URL: databaseUrl.href,
      EBB_BACKENDS: `big=redis://127.0.0.1:${toBackend.port}`,
    });
    for (const link of [toDatabase, toBackend]) link.cut();
    await a.data(configure('shared', 'maxmemory: "100mb", policy: NOEVICTION'));
    for (let n = 0; n < 200; n++) await backend.client.set(`k${n}`, 'v'.repeat(100_000));

    const looksBefore = await callsOf(backend, 'config\\|get');
    toBackend.mend();
    await eventually('it serves', () => b.data('{ exists(namespace: "shared", key: "k0") }'));
    await eventually('it has looked twice', async () => (await callsOf(backend, 'config\\|get')) > looksBefore + 1);
    toDatabase.mend();
    await eventually('it has caught up', async () => (await configOf(b, 'shared', 'policy')).policy === 'NOEVICTION');
    expect(await backend.client.dbsize()).toBe(200);

    await a.stop();
    await backend.restart();
    await expect.poll(() => backend.client.config('GET', 'maxmemory')).toEqual(['maxmemory', String(100 * 2 ** 20)]);
  });

  test('a change that hangs half way is not committed along with a later one', async () => {
    const url = await servers.postgres.createDatabase();
    const node = await startNode({ EBB_DATABASE_URL: url });
    const blocker = await connectTo(url);
    onTestFinished(() => blocker.end());
    await blocker.query('BEGIN; LOCK "Change"');
    const answer = node.send(configure('default', 'hz: 99'));
    const waiting = 'SELECT 1 FROM pg_locks WHERE relation = \'"Change"\'::regclass AND NOT granted';
    await eventually('the change waits', async () => (await queryOnce(url, waiting)).length > 0);
    await servers.postgres.hang();
    const refusal = errorOf(await answer.finally(servers.postgres.resume));
    await blocker.query('ROLLBACK');

    expect(refusal).toMatch(/^STORAGE_FAILED: The change could not be saved, so it was not made/);
    await eventually('changes work', () => node.data(configure('default', 'samples: 7')));
    const [{ settings }] = await queryOnce(url, 'SELECT settings FROM "Namespace"');
    expect(settings).toMatchObject({ hz: 10, samples: 7 });
  });

  test('a commit whose answer is lost is reported as unknown, and then taken on', async () => {
    const proxy = await startProxy(servers.postgres.port);
    const url = new URL(await servers.postgres.createDatabase());
    url.port = String(proxy.port);
    const node = await startNode({ EBB_DATABASE_URL: url.href });
    proxy.dropReplyTo('COMMIT');

    expect(errorOf(await node.send(configure('default', 'hz: 99')))).toMatch(/^STORAGE_FAILED: .*may or may not/);
    await eventually('it is taken on', async () => (await configOf(node, 'default', 'hz')).hz === 99);
  });

  test.each([
    ['down', 'kill', 'restart'],
    ['hung', 'hang', 'resume'],
  ] as const)('a backend that is %s is unavailable, while other namespaces serve', async (state, fail, mend) => {
    const [weak, sound] = await Promise.all([servers.startBackend(), servers.startBackend()]);
    const env = {
      EBB_DATABASE_URL: await servers.postgres.createDatabase(),
      EBB_BACKENDS: `weak=${weak.url},sound=${sound.url}`,
    };
    const node = await startNode(env);
    for (const name of ['weak', 'sound']) await node.data(attach(name, name));
    await weak[fail]();

    const startMs = performance.now();
    const refused = node.send('{ get(namespace: "weak", key: "k") }');
    for (const name of ['sound', 'default']) expect(await node.send(roundTrip(name))).toEqual(WORKED);
    expect(errorOf(await refused)).toMatch(/^BACKEND_UNAVAILABLE: The backend "weak"/);
    console.info(`A backend that is ${state} was refused within ${Math.round(performance.now() - startMs)} ms.`);
    await node.data(configure('sound', 'hz: 20'));
    const late = await startNode(env);
    expect(await late.send(roundTrip('sound'))).toEqual(WORKED);

    await weak[mend]();
    for (const each of [node, late]) await eventually('it serves again', () => each.data(roundTrip('weak')));
  });
});
