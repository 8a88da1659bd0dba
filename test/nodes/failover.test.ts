import { expect, onTestFinished, test } from 'vitest';
import type { TestServer } from '../support/server';
import { eventually, type TestValkey } from '../support/valkey';
import { startValkeyCluster } from '../support/valkey-cluster';
import { attach, configure, describeWithServers, namesOn, startNode, startPair } from './support/nodes';
import { Traffic } from './support/traffic';

const KEYS = Array.from({ length: 12 }, (_, index) => `key-${index}`);

async function expectLeaseHonoured(holder: TestServer, other: TestServer, key: string): Promise<void> {
  const where = `namespace: "shared", key: "${key}"`;
  const claim = async (node: TestServer, waitMs = 0) =>
    (await node.data(`mutation { claim(${where}, leaseMs: 60000, waitMs: ${waitMs}) { lease value } }`)).claim;
  const { lease } = await claim(holder);
  expect(lease).toEqual(expect.any(String));
  expect(await claim(other)).toEqual({ lease: null, value: null });
  const waiting = claim(holder, 30_000);
  expect(await other.data(`mutation { set(${where}, value: "filled", lease: "${lease}") }`)).toEqual({ set: true });
  expect(await waiting).toEqual({ lease: null, value: 'filled' });
  expect(await holder.data(`mutation { set(${where}, value: "late", lease: "${lease}") }`)).toEqual({ set: false });
}

async function replicated({ client }: TestValkey): Promise<void> {
  const written = Number(/master_repl_offset:(\d+)/.exec(await client.info('replication'))?.[1]);
  await eventually('the replica has every write', async () => {
    return Number(/slave0:.*offset=(\d+)/.exec(await client.info('replication'))?.[1]) >= written;
  });
}

describeWithServers('two nodes on a cluster', (servers) => {
  test('traffic gets no wrong answer, and recovers, while a primary and then an API node are killed', async () => {
    const cluster = await startValkeyCluster(servers.valkeyProgram);
    onTestFinished(cluster.stop);
    const env = {
      EBB_DATABASE_URL: await servers.postgres.createDatabase(),
      EBB_BACKENDS: `big=${cluster.url}?seed=127.0.0.1:${cluster.nodes[1].port}`,
    };
    const [a, b] = await startPair(env);
    await a.data(attach('shared', 'big'));
    await eventually('both serve it', async () => (await namesOn(b)).includes('shared'));
    await b.data(configure('shared', 'policy: ALLKEYS_LFU, maxmemory: "300mb"'));
    expect(new Set(await Promise.all(KEYS.map(cluster.primaryOf))).size).toBe(3);
    const traffic = new Traffic([a, b], 'shared', KEYS);
    onTestFinished(() => traffic.stop());
    await traffic.flows(30);
    await expectLeaseHonoured(a, b, 'before');

    // Replication is asynchronous, so a write in the last instant may be lost, which no answer here is allowed to show.
    const [primary] = cluster.nodes;
    await traffic.betweenWrites(() => replicated(primary).then(primary.kill));
    const killedAtMs = performance.now();
    await traffic.flows(2);
    const outageMs = Math.round(performance.now() - killedAtMs);
    expect(traffic.refusedCount).toBeGreaterThan(0);
    await traffic.flows(30);
    await expectLeaseHonoured(b, a, 'between');

    const orphan = 'mutation { claim(namespace: "shared", key: "orphan", leaseMs: 60000) { lease } }';
    expect((await a.data(orphan)).claim.lease).not.toBeNull();
    traffic.killed.add(a);
    await a.stop('SIGKILL');
    await traffic.flows(30);
    expect((await b.data(orphan)).claim.lease).toBeNull();

    const restarted = await startNode(env, a.dataDir);
    traffic.nodes.push(restarted);
    await primary.restart();
    await traffic.flows(30);
    await expectLeaseHonoured(restarted, b, 'after');
    for (const { client } of cluster.nodes) {
      await expect
        .poll(() => client.config('GET', 'maxmemory'), { timeout: 30_000 })
        .toEqual(['maxmemory', String(100 * 2 ** 20)]);
    }
    await traffic.stop();
    expect(traffic.wrongAnswers).toEqual([]);
    console.info(
      `${traffic.checkedCount} reads were right and ${traffic.refusedCount} calls refused. Every key worked again ${outageMs} ms after the primary was killed.`,
    );
  });
});
