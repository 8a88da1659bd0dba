import { expect, onTestFinished, test } from 'vitest';
import { describeWith } from '../support/requirements';
import { inStep, startValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { describeInChromium, PATIENTLY } from './support/browser';
import {
  button,
  expectText,
  expectVisible,
  heading,
  openView,
  region,
  serverForTest,
  setting,
} from './support/console';
import { plottedShape } from './support/plotted';
import { anyOf, numbered, startTraffic, writeKeys } from './support/traffic';

describeWith('the console on Valkey', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  describeInChromium('a namespace on a backend', (visit) => {
    test('is warned of a limit near the replication backlog, before and after saving it', async () => {
      const primary = await startValkey(program, ['--repl-backlog-size', '10mb', '--repl-diskless-sync-delay', '0']);
      const replica = await startValkey(program, ['--replicaof', '127.0.0.1', String(primary.port), '--hz', '25']);
      for (const valkey of [primary, replica]) onTestFinished(() => valkey.stop());
      await inStep(replica);
      const server = await serverForTest({ env: { EBB_BACKENDS: `big=${primary.url}` } });
      await server.data('mutation { createNamespace(name: "remote", backend: "big") { name } }');
      const page = await visit(server);
      await page.getByRole('link', { name: 'remote' }).first().click();
      await setting(page, 'maxmemory').fill('8mb');
      await expectText(page.getByRole('list', { name: 'What this will do' }), 'backlog grows to 10 MB');
      await button(page, 'Save changes').click();
      await expectVisible(page.getByText('Raise the limit, or lower repl-backlog-size'));
    });

    test('explains its misses, shows keys as they go, and predicts for the policies that it has', async () => {
      const valkey = await startValkey(program, ['--maxmemory', '4mb', '--maxmemory-policy', 'allkeys-lru']);
      onTestFinished(() => valkey.stop());
      const server = await serverForTest({ env: { EBB_BACKENDS: `big=${valkey.url}` } });
      await server.data('mutation { createNamespace(name: "remote", backend: "big") { name } }');
      startTraffic(server, { namespace: 'remote', pickKey: () => anyOf('item', 4000) });
      const page = await visit(server, '/namespace/?name=remote&view=tuning');
      await expectText(region(page, 'What if'), /ALLKEYS_LRU.*ALLKEYS_LFU/s);
      expect(await region(page, 'What if').innerText()).not.toContain('ADAPTIVE');

      await openView(page, 'Activity');
      await expect
        .poll(async () => (await plottedShape(page, 'Misses by cause', '--chart-evicted')).rise, PATIENTLY)
        .toBeGreaterThan(0);
      await openView(page, 'Analysis');
      await expectText(region(page, 'Evicted and expired'), /item:\d+/);
      await writeKeys(server, 'remote', ['brief'], { ttl: 1 });
      await expect.poll(() => valkey.client.exists('brief'), PATIENTLY).toBe(0);
      await page.goto(`${server.url}/namespace/?name=remote&view=keys&key=brief`);
      await expectText(region(page, 'Chosen key'), /It (expired|was evicted) at/);
    });

    test('is created, tuned and charted, says what it lacks, and shows an outage', async () => {
      const valkey = await startValkey(program);
      onTestFinished(() => valkey.stop());
      const server = await serverForTest({ env: { EBB_BACKENDS: `big=${valkey.url}` } });
      const page = await visit(server);
      await button(page, 'New namespace').click();
      await page.getByLabel('Name', { exact: true }).fill('remote');
      await page.getByLabel('Backend').selectOption('big');
      await button(page, 'Create namespace').click();
      await expectVisible(heading(page, 'remote'));
      await expectVisible(page.getByText('Backend: big'));

      expect(await setting(page, 'fsync').isDisabled()).toBe(true);
      expect(await setting(page, 'policy').locator('option:disabled').allInnerTexts()).toEqual(['ALLKEYS_ADAPTIVE']);
      await expectVisible(page.getByText('Valkey and Redis have no adaptive policy.'));
      await setting(page, 'policy').selectOption('ALLKEYS_LFU');
      await setting(page, 'maxmemory').fill('4mb');
      await button(page, 'Save changes').click();
      await expectVisible(region(page, 'Memory').getByRole('img', { name: 'NOEVICTION → ALLKEYS_LFU' }));
      expect(await valkey.client.config('GET', 'maxmemory-policy')).toEqual(['maxmemory-policy', 'allkeys-lfu']);
      expect(await valkey.client.config('GET', 'maxmemory')).toEqual(['maxmemory', String(4 * 1024 ** 2)]);

      for (let batch = 0; batch < 30; batch++) await writeKeys(server, 'remote', numbered(`k${batch}`, 200));
      await expect
        .poll(async () => (await plottedShape(page, 'Evicted keys', '--chart-evicted')).rise, PATIENTLY)
        .toBeGreaterThan(0.3);

      await openView(page, 'Analysis');
      // So that the key that is chosen next is not evicted.
      await server.data('mutation { configureNamespace(name: "remote", config: { maxmemory: "64mb" }) { name } }');
      await valkey.client.set('biggest', 'y'.repeat(5000));
      await region(page, 'Biggest keys').getByRole('link', { name: 'biggest' }).click();
      await expectText(region(page, 'Chosen key'), 'counts as an access');
      await button(page, 'Show the value').click();
      await expectText(region(page, 'Value'), 'yyy');

      const readingsInLast = async (spanMs: number): Promise<number> => {
        const query =
          'query ($from: DateTime!) { namespace(name: "remote") { history(from: $from, stepSeconds: 1) { at } } }';
        return (await server.data(query, { from: new Date(Date.now() - spanMs) })).namespace.history.length;
      };
      await openView(page, 'Activity');
      await valkey.kill();
      await expectVisible(page.getByText('Unavailable', { exact: true }));
      // An outage that falls between two readings leaves no gap.
      await expect.poll(() => readingsInLast(3000), PATIENTLY).toBe(0);
      await valkey.restart();
      await expectVisible(page.getByText('Ready', { exact: true }));
      await expectVisible(region(page, 'Memory').getByRole('img', { name: 'No data from' }).first());
    });
  });
});
