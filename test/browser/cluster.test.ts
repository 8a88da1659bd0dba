import { expect, onTestFinished, test } from 'vitest';
import { attach, describeWithServers, namesOn, startPair } from '../nodes/support/nodes';
import { startValkeyCluster } from '../support/valkey-cluster';
import { describeInChromium, PATIENTLY } from './support/browser';
import { button, configOf, expectVisible, region, setting } from './support/console';
import { plottedShape } from './support/plotted';
import { numbered, writeKeys } from './support/traffic';

describeWithServers('the console on two nodes', (servers) => {
  describeInChromium('a namespace on a cluster', (visit) => {
    test("is tuned on one node, which charts the other's traffic", async () => {
      // The backlog counts against maxmemory, and Valkey's default would fill a primary's share.
      const cluster = await startValkeyCluster(servers.valkeyProgram, ['--repl-backlog-size', '256kb']);
      onTestFinished(cluster.stop);
      const [a, b] = await startPair({
        EBB_DATABASE_URL: await servers.postgres.createDatabase(),
        EBB_BACKENDS: `big=${cluster.url}`,
      });
      await a.data(attach('shared', 'big'));
      await expect.poll(() => namesOn(b), PATIENTLY).toContain('shared');

      const page = await visit(a, '/namespace/?name=shared');
      await setting(page, 'policy').selectOption('ALLKEYS_LFU');
      await setting(page, 'maxmemory').fill('18mb');
      await button(page, 'Save changes').click();
      await expectVisible(region(page, 'Memory').getByRole('img', { name: 'NOEVICTION → ALLKEYS_LFU' }));
      await expect.poll(() => configOf(b, 'shared'), PATIENTLY).toMatchObject({ policy: 'ALLKEYS_LFU' });
      for (const { client } of cluster.nodes) {
        await expect
          .poll(() => client.config('GET', 'maxmemory'), PATIENTLY)
          .toEqual(['maxmemory', String(6 * 2 ** 20)]);
      }

      for (let batch = 0; batch < 120; batch++) await writeKeys(b, 'shared', numbered(`k${batch}`, 200));
      await expect
        .poll(async () => (await plottedShape(page, 'Evicted keys', '--chart-evicted')).rise, PATIENTLY)
        .toBeGreaterThan(0.3);
    });
  });
});
