import { expect, onTestFinished, test } from 'vitest';
import { clientOf, times } from '../client/support/clients';
import { startServer } from '../support/server';
import { eventually } from '../support/valkey';
import { startLoadBalancer } from './support/load-balancer';
import { attach, describeWithServers, scratch } from './support/nodes';

const WORKERS = 4;

describeWithServers('a rolling restart', (servers) => {
  test('of two nodes behind a proxy, under load, shows the client no error and loses no write', async () => {
    const env = {
      EBB_DATABASE_URL: await servers.postgres.createDatabase(),
      EBB_BACKENDS: `big=${(await servers.startBackend()).url}`,
      // The default, which other tests turn off.
      EBB_DRAIN_SECONDS: undefined,
    };
    async function start(dataDir: string, port?: number) {
      const node = await startServer({ env, dataDir, port });
      onTestFinished(async () => void (await node.stop('SIGKILL')));
      return node;
    }
    const first = await start(scratch());
    await first.data(attach('shared', 'big'));
    const nodes = [first, await start(scratch())];
    const balancer = await startLoadBalancer(nodes.map(({ port }) => port));
    await eventually('both nodes are in use', () => balancer.nodes.every(({ isReady }) => isReady));

    const errors: unknown[] = [];
    const onError = (error: unknown) => void errors.push(error);
    const connect = () => clientOf(balancer, { namespace: 'shared', onError });
    const seen = times(4, () => '');
    for (const index of seen.keys()) {
      const stop = connect().watchEntries(['news'], ([{ value }]) => {
        seen[index] = value ?? 'nothing';
      });
      onTestFinished(stop);
    }
    await eventually('the watches have begun', () => seen.every((value) => value === 'nothing'));
    const { lease } = await connect().claim('slow', { leaseMs: 600_000 });
    const waiters = times(4, () => connect().claim('slow', { waitMs: 600_000 }).catch(onError));

    let isLoading = true;
    const workers = times(WORKERS, async (index) => {
      const cache = connect();
      let count = 0;
      while (isLoading) {
        try {
          expect(await cache.incr(`count:${index}`)).toBe(++count);
          expect(await cache.get(`count:${index}`)).toBe(String(count));
          expect(await cache.getOrSet(`made:${count}`, () => count)).toBe(count);
        } catch (error) {
          return onError(error);
        }
      }
    });

    for (const [index, { dataDir, port, stop, stderr }] of nodes.entries()) {
      expect([await stop(), stderr()]).toEqual([0, '']);
      await start(dataDir, port);
      const { requestCount } = balancer.nodes[index];
      const isServing = () => errors.length > 0 || balancer.nodes[index].requestCount > requestCount + 100;
      await eventually('the new process has taken its share', isServing);
    }
    isLoading = false;
    await Promise.all(workers);
    await connect().set('news', 'done');
    await connect().set('slow', 'computed once', { lease: lease as string });

    expect([errors, balancer.faults]).toEqual([[], []]);
    expect(await Promise.all(waiters)).toEqual(times(4, () => ({ value: 'computed once', lease: null })));
    await eventually('the watches have gone on', () => seen.every((value) => value === 'done'));
  });
});
