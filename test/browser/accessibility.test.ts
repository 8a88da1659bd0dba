import type { BrowserContextOptions } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startServer, type TestServer } from '../support/server';
import { describeInChromium } from './support/browser';
import { overflowPx, seriousViolations } from './support/checks';
import {
  button,
  createApiKey,
  createNamespace,
  expectText,
  expectVisible,
  heading,
  openView,
  region,
  setting,
} from './support/console';
import { anyOf, startTraffic, writeKeys } from './support/traffic';

const LONG_KEY = 'long:'.repeat(60);
const LOOKS: [string, BrowserContextOptions][] = [
  ['light, on a desktop', { colorScheme: 'light' }],
  ['dark, on a narrow phone', { colorScheme: 'dark', viewport: { width: 320, height: 640 } }],
];

describeInChromium('every page', (visit) => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startServer();
    await createNamespace(server, 'busy', { maxmemory: '128kb' });
    await server.data('mutation { configureNamespace(name: "busy", config: { maxmemory: "256kb" }) { name } }');
    await writeKeys(server, 'default', [LONG_KEY], { value: JSON.stringify({ text: 'y'.repeat(5000) }) });
    await createApiKey(server, 'reader', 'READ');
  });
  afterAll(() => server.stop());

  test.for(LOOKS)(
    'fits the screen, and has no serious violation of axe: %s',
    { timeout: 240_000 },
    async ([, look]) => {
      startTraffic(server, { namespace: 'busy', pickKey: () => anyOf('item', 600), ttlOf: () => 300 });
      const page = await visit(server, '/', { ...look, reducedMotion: 'reduce' });
      async function check(what: string): Promise<void> {
        expect.soft(await seriousViolations(page), what).toEqual([]);
        expect.soft(await overflowPx(page), what).toBe(0);
      }

      await page.getByRole('link', { name: 'busy' }).scrollIntoViewIfNeeded();
      await expectText(region(page, 'Server memory'), /Process \(RSS\) [\d.]+ [MG]B\s+Ceiling [\d.]+ [MGT]B/);
      await check('the overview');

      await page.getByRole('link', { name: 'busy' }).click();
      await setting(page, 'maxmemory').fill('64kb');
      await expectVisible(page.getByText('Evicts about'));
      await expectText(region(page, 'Advice'), 'Low hit rate');
      await check('activity');

      await openView(page, 'Tuning');
      await expectVisible(page.getByRole('table', { name: 'Predicted hit rates' }));
      await check('tuning');
      await button(page, 'Revert').click();
      await check('a proposal');
      await button(page, 'Cancel').click();

      await openView(page, 'Analysis');
      await expectText(region(page, 'Evicted and expired'), 'item:');
      await check('analysis');

      await page.goto(`${server.url}/namespace/?name=default&view=keys`);
      await page.getByRole('link', { name: LONG_KEY }).click();
      await expectVisible(region(page, 'Value'));
      await check('keys');

      await page.getByRole('link', { name: 'API keys' }).click();
      await expectVisible(button(page, 'Revoke reader'));
      await check('the API keys');

      await button(page, 'Sign out').click();
      await expectVisible(heading(page, 'Sign in'));
      await check('the sign-in page');
    },
  );
});
