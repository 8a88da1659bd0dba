import { expect, onTestFinished, test } from 'vitest';
import { startProxy } from '../backends/support/proxy';
import { describeWith } from '../support/requirements';
import { startValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { describeInChromium } from './support/browser';
import { seriousViolations } from './support/checks';
import { button, configOf, createNamespace, expectText, expectVisible, region, serverForTest } from './support/console';
import { numbered, writeKeys } from './support/traffic';

describeWith('the console on Valkey', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  describeInChromium('moving a namespace', (visit) => {
    test('it says what stands in the way and what changes, shows progress, and can be cancelled', async () => {
      const valkey = await startValkey(program);
      onTestFinished(() => valkey.stop());
      const link = await startProxy(valkey.port);
      const server = await serverForTest({ env: { EBB_BACKENDS: `big=redis://127.0.0.1:${link.port}` } });
      await createNamespace(server, 'pages', { policy: 'ALLKEYS_ADAPTIVE', expiry: 'TIMER', persistence: 'SNAPSHOT' });
      for (let batch = 0; batch < 10; batch++) await writeKeys(server, 'pages', numbered(`k${batch}`, 1000));
      await valkey.client.set('theirs', 'v');
      const page = await visit(server);
      await page.getByRole('link', { name: 'pages' }).first().click();
      await button(page, 'Move').click();
      const dialog = page.getByRole('dialog');
      await expectText(dialog, 'ALLKEYS_ADAPTIVE → ALLKEYS_LFU');
      await button(page, 'Move namespace').click();
      await expectText(dialog, 'holds 1 key');
      expect(await seriousViolations(page)).toEqual([]);

      await valkey.client.del('theirs');
      // At this rate the 10 MB would take most of a minute.
      link.throttle(200_000);
      await button(page, 'Move namespace').click();
      await expectText(region(page, 'Move'), /Moving to big\s+[1-9][\d,]* of 10,000 keys/);
      await button(page, 'Cancel the move').click();
      await expectVisible(page.getByText('The move was cancelled.'));
      link.throttle(Number.POSITIVE_INFINITY);

      await button(page, 'Move').click();
      await dialog.getByLabel('Memory limit').fill(' 1 GB ');
      await button(page, 'Move namespace').click();
      await expectVisible(page.getByText('Backend: big'));
      expect(await button(page, 'Move').count()).toBe(0);
      expect(await configOf(server, 'pages')).toMatchObject({ policy: 'ALLKEYS_LFU', maxmemory: 1024 ** 3 });
      expect(await valkey.client.exists('k0:0', 'k9:999')).toBe(2);
    });
  });
});
