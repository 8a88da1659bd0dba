import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startProxy } from '../backends/support/proxy';
import { BIN, freePort, launch, runCommand } from '../support/process';
import type { Answer, TestServer } from '../support/server';
import { eventually, type TestValkey } from '../support/valkey';
import { connectClient } from '../support/websocket';
import { documented } from './support/manual';
import { attach, configOf, configure, describeWithServers, errorOf, sendAs, startNode } from './support/nodes';
import { startWriters } from './support/writers';

const MOVE = 'mutation { moveNamespace(name: "default", backend: "big", config: { persistence: NONE }) { backend } }';
const MOVED = { data: { moveNamespace: { backend: 'big' } } };

const reaching = (node: TestServer) => ({ EBB_PORT: String(node.port), EBB_ADMIN_TOKEN: node.token });
const runOn = (node: TestServer, args: string[]) => runCommand(args, reaching(node));

const backendOn = async (node: TestServer) =>
  (await node.data('{ namespace(name: "default") { backend } }')).namespace.backend;

const filesOf = ({ dataDir }: TestServer) => readdirSync(join(dataDir, 'namespaces'));

async function fill(node: TestServer, thousands: number): Promise<void> {
  for (let batch = 0; batch < thousands; batch++) {
    const entries = Array.from({ length: 1000 }, (_, index) => ({ key: `k${batch}:${index}`, value: 'v'.repeat(200) }));
    await node.data('mutation ($entries: [EntryInput!]!) { setMany(entries: $entries) }', { entries });
  }
}

const copyHasBegun = ({ client }: TestValkey) => eventually('keys arrive', async () => (await client.dbsize()) > 200);

async function missesInHistory(node: TestServer, stepSeconds: number): Promise<number> {
  const from = new Date(Date.now() - 10 * 60_000).toISOString();
  const query = `{ namespace(name: "default") { history(from: "${from}", stepSeconds: ${stepSeconds}) { misses } } }`;
  const points: { misses: number }[] = (await node.data(query)).namespace.history;
  return points.reduce((sum, { misses }) => sum + misses, 0);
}

/** What a subscription has sent so far. */
function listen(node: TestServer, query: string): Answer[] {
  const answers: Answer[] = [];
  const collect = async () => {
    for await (const answer of connectClient(node).subscribe(query)) answers.push(answer);
  };
  collect().catch(() => undefined);
  return answers;
}

describeWithServers('moveNamespace', (servers) => {
  test('the command moves it under writes, and its API keys, subscriptions and history go on', async () => {
    const backend = await servers.startBackend();
    const env = { EBB_BACKENDS: `big=${backend.url}` };
    const first = await startNode(env);
    await first.data('{ getMany(keys: ["a", "b", "c"]) }');
    await first.stop();
    const node = await startNode(env, first.dataDir);
    await node.data('{ getMany(keys: ["a", "b"]) }');
    await fill(node, 5);
    const { made } = await node.data(
      'mutation { made: createApiKey(name: "app", access: WRITE, namespaces: ["default"]) { secret } }',
    );
    const stats = listen(node, 'subscription { stats(intervalMs: 100) { maxmemory } }');
    const entries = listen(node, 'subscription { entries(keys: ["watched"]) { value } }');
    const send = (query: string) => sendAs(node, made.secret, query);
    const writers = startWriters(send);
    await eventually('all is under way', () => stats.length > 0 && entries.length > 0 && writers.fewestAnswered() > 0);

    expect(await runOn(node, documented('move default'))).toEqual({
      code: 0,
      stdout: '"default" is on the backend "big".\n',
      stderr: '',
    });
    const answeredAtMove = writers.fewestAnswered();
    await eventually('writes go on', () => writers.fewestAnswered() > answeredAtMove + 5);
    await writers.expectAllStored(send);
    await node.data('mutation { set(key: "watched", value: "new") }');
    await eventually('live values go on', () => entries.at(-1)?.data.entries[0].value === 'new');
    await eventually('stats go on', () => stats.at(-1)?.data.stats.maxmemory === 2 * 1024 ** 3);
    expect([...stats, ...entries].filter(({ errors }) => errors)).toEqual([]);
    expect(await backend.client.get('k4:999')).toHaveLength(200);

    await node.data('{ get(key: "a") }');
    await eventually('each miss counts once', async () => (await missesInHistory(node, 60)) === 6);
    await node.stop();
    expect(filesOf(node)).toEqual([]);
    const restarted = await startNode(env, node.dataDir);
    expect([await missesInHistory(restarted, 1), await missesInHistory(restarted, 60)]).toEqual([6, 6]);
    await writers.expectAllStored(restarted.send);
  });

  test('the command says what stands in the way, and takes settings as people type them', async () => {
    const backend = await servers.startBackend();
    const node = await startNode({ EBB_BACKENDS: `big=${backend.url},down=redis://127.0.0.1:${await freePort()}` });
    await node.data(configure('default', 'policy: ALLKEYS_ADAPTIVE'));
    for (const [args, reason] of [
      [['--backend', 'big'], /cannot have policy ALLKEYS_ADAPTIVE/],
      [['--backend', 'down'], /"down" is unavailable/],
      [['--backend', 'bug'], /which has "big", "down"/],
      [['--backend', 'big', '--policy', 'lru'], /is not one of/],
    ] as const) {
      expect(await runOn(node, ['move', 'default', ...args])).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(reason),
      });
    }
    expect(await runOn(node, ['move', 'default', '--backend', 'big', '--policy', 'allkeys-lfu'])).toMatchObject({
      code: 0,
    });
    expect(await configOf(node, 'default', 'policy')).toEqual({ policy: 'ALLKEYS_LFU' });
  });

  test('a kill midway leaves every answered write embedded, and the move can be run again', async () => {
    const backend = await servers.startBackend();
    const env = { EBB_BACKENDS: `big=${backend.url}` };
    const node = await startNode(env);
    await node.data(configure('default', 'persistence: AOF'));
    await fill(node, 30);
    const writers = startWriters(node.send);
    await eventually('writes are answered', () => writers.fewestAnswered() > 0);
    node.send(MOVE).catch(() => undefined);
    await copyHasBegun(backend);
    await node.stop('SIGKILL');

    const restarted = await startNode(env, node.dataDir);
    expect(await backendOn(restarted)).toBeNull();
    await writers.expectAllStored(restarted.send, 1);
    expect(errorOf(await restarted.send(attach('other', 'big')))).toMatch(/"default" has begun to move/);
    await restarted.data('mutation { del(keys: ["k29:999"]) }');
    expect(await backend.client.exists('k29:999')).toBe(1);
    const [log] = filesOf(restarted);
    expect(await restarted.send(MOVE)).toEqual(MOVED);
    expect([await backend.client.exists('k29:999'), await backend.client.exists('k0:0')]).toEqual([0, 1]);

    // As a kill just after the switch leaves it.
    await restarted.stop('SIGKILL');
    writeFileSync(join(node.dataDir, 'namespaces', log), 'left behind');
    const last = await startNode(env, node.dataDir);
    expect([await last.send(MOVE), filesOf(last)]).toEqual([MOVED, []]);
    await writers.expectAllStored(last.send, 1);
  });

  test('Ctrl-C or a stop midway ends the move, keeps the keys and empties the backend', async () => {
    const backend = await servers.startBackend();
    const env = { EBB_BACKENDS: `big=${backend.url}` };
    const node = await startNode(env);
    await fill(node, 30);
    const command = launch(process.execPath, [BIN, 'move', 'default', '--backend', 'big'], reaching(node));
    await copyHasBegun(backend);
    command.child.kill('SIGINT');
    expect([await command.exited, await backend.client.dbsize()]).toEqual([1, 0]);
    expect(command.stderr()).toMatch(/was not moved.*cancelled/);

    const answer = node.send(MOVE);
    await copyHasBegun(backend);
    expect(await node.stop()).toBe(0);
    expect(errorOf(await answer)).toMatch(/was not moved.*server stopped/);
    expect(await backend.client.dbsize()).toBe(0);
    expect(await (await startNode(env, node.dataDir)).data('{ stats { keys } }')).toEqual({ stats: { keys: 30_000 } });
  });

  test('the command follows the move to its end when a proxy cuts its request', async () => {
    const backend = await servers.startBackend();
    const node = await startNode({ EBB_BACKENDS: `big=${backend.url}` });
    const proxy = await startProxy(node.port);
    await fill(node, 30);
    const moving = runOn(node, ['move', 'default', '--backend', 'big', '--url', `http://127.0.0.1:${proxy.port}`]);
    await copyHasBegun(backend);
    proxy.cut();
    proxy.mend();
    expect(await moving).toMatchObject({ code: 0 });
    expect(await backendOn(node)).toBe('big');
  });

  test('other nodes serve it afterwards, also if the answer to the commit is lost', async () => {
    const backend = await servers.startBackend();
    const proxy = await startProxy(servers.postgres.port);
    const url = new URL(await servers.postgres.createDatabase());
    const env = { EBB_DATABASE_URL: url.href, EBB_BACKENDS: `big=${backend.url}` };
    url.port = String(proxy.port);
    const holder = await startNode({ ...env, EBB_DATABASE_URL: url.href });
    const other = await startNode(env);
    await fill(holder, 1);
    expect(errorOf(await other.send(MOVE))).toMatch(/^UNSUPPORTED: .* is embedded in the node/);

    const writers = startWriters(holder.send);
    await eventually('writes are answered', () => writers.fewestAnswered() > 0);
    proxy.dropReplyTo('COMMIT');
    expect(await holder.send(MOVE)).toEqual(MOVED);
    await eventually('the other node follows', async () => (await backendOn(other)) === 'big');
    await writers.expectAllStored(other.send);
    await other.data(configure('default', 'samples: 7'));
    await eventually('they agree', async () => (await configOf(holder, 'default', 'samples')).samples === 7);
  });
});
