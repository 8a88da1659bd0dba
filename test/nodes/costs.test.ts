import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { TestServer } from '../support/server';
import { eventually } from '../support/valkey';
import { attach, describeWithServers, startNode } from './support/nodes';

const set = (node: TestServer, key: string, costMs: number, namespace = 'shared') =>
  node.data(`mutation { set(namespace: "${namespace}", key: "${key}", value: "v", costMs: ${costMs}) }`);

const costOf = async (node: TestServer, key: string) =>
  (await node.data(`{ inspect(namespace: "shared", key: "${key}") { costMs } }`)).inspect.costMs;

const filesOf = ({ dataDir }: TestServer) => readdirSync(join(dataDir, 'namespaces'));

describeWithServers("the costs of a backend's keys", (servers) => {
  test('survive the restart of the only node, and go with their namespace', async () => {
    const env = { EBB_BACKENDS: `big=${(await servers.startBackend()).url}` };
    const before = await startNode(env);
    await before.data(attach('shared', 'big'));
    await set(before, 'report', 400);
    await set(before, 'copied', 30, 'default');
    await before.data('mutation { copyKeys(from: "default", to: "shared") { __typename } }');
    expect([await before.stop(), before.stderr()]).toEqual([0, '']);

    const after = await startNode(env, before.dataDir);
    expect([await costOf(after, 'report'), await costOf(after, 'copied')]).toEqual([400, 30]);
    await after.data('mutation { deleteNamespace(name: "shared") }');
    expect(filesOf(after)).toEqual([]);
  });

  test('reach a node that was down when they changed, and one with a new data directory', async () => {
    const env = {
      EBB_DATABASE_URL: await servers.postgres.createDatabase(),
      EBB_BACKENDS: `big=${(await servers.startBackend()).url}`,
    };
    const first = await startNode(env);
    await first.data(attach('shared', 'big'));
    await set(first, 'report', 400);
    const second = await startNode(env);
    await eventually('the new node knows the cost', async () => (await costOf(second, 'report')) === 400);
    await first.stop();
    await set(second, 'report', 30);

    const restarted = await startNode(env, first.dataDir);
    await eventually('it knows the later cost', async () => (await costOf(restarted, 'report')) === 30);
    expect(await costOf(second, 'report')).toBe(30);

    await restarted.stop();
    await second.data('mutation { deleteNamespace(name: "shared") }');
    expect(filesOf(restarted)).toHaveLength(1);
    expect(filesOf(await startNode(env, first.dataDir))).toEqual([]);
  });
});
