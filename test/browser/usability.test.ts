import type { Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startServer, type TestServer } from '../support/server';
import { describeInChromium, PATIENTLY } from './support/browser';
import { overflowPx } from './support/checks';
import {
  button,
  configOf,
  createApiKey,
  createNamespace,
  expectConnection,
  expectVisible,
  heading,
  setting,
} from './support/console';
import { plottedShape } from './support/plotted';

const MAX_TABS = 60;

function hasFocus(target: Locator): Promise<boolean> {
  return target.evaluate((element) => element === document.activeElement);
}

/** Presses Tab until the target has the focus, which must then be plain to see. */
async function tabTo(page: Page, target: Locator): Promise<void> {
  for (let tabs = 0; tabs < MAX_TABS && !(await hasFocus(target)); tabs++) await page.keyboard.press('Tab');
  expect(await hasFocus(target), `Tab reaches ${target}`).toBe(true);
  expect(await target.evaluate((element) => getComputedStyle(element).outlineStyle)).not.toBe('none');
}

describeInChromium('the console', (visit) => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startServer();
  });
  afterAll(() => server.stop());

  test('can be worked with the keyboard alone', async () => {
    const page = await visit(server, '/', { signedIn: false });
    const { keyboard } = page;
    async function enterAt(target: Locator, text = ''): Promise<void> {
      await tabTo(page, target);
      await keyboard.type(text);
      await keyboard.press('Enter');
    }

    await enterAt(page.getByLabel('Admin token'), server.token);
    await enterAt(button(page, 'New namespace'));
    await enterAt(page.getByLabel('Name', { exact: true }), 'typed');
    await expectVisible(heading(page, 'Settings'));

    await tabTo(page, setting(page, 'policy'));
    await keyboard.press('ArrowDown');
    const policy = await setting(page, 'policy').inputValue();
    expect(policy).not.toBe('ALLKEYS_LRU');
    await enterAt(setting(page, 'samples'), '8');
    await expect.poll(() => configOf(server, 'typed'), PATIENTLY).toMatchObject({ policy, samples: 8 });

    await enterAt(button(page, 'Flush'));
    await expectVisible(page.getByRole('dialog'));
    await keyboard.press('Escape');
    await expect.poll(() => hasFocus(button(page, 'Flush')), PATIENTLY).toBe(true);

    await enterAt(button(page, 'Delete'));
    await enterAt(page.getByLabel('to confirm'), 'typed');
    await expectVisible(heading(page, 'Namespaces'));
    await enterAt(button(page, 'Sign out'));
    await expectVisible(heading(page, 'Sign in'));
  });

  test('fits a narrow phone, even with the longest name', async () => {
    const name = 'w'.repeat(64);
    await createNamespace(server, name);
    const { secret } = await createApiKey(server, name, 'ADMIN');
    await createApiKey(server, 'narrow', 'READ', [name]);
    const page = await visit(server, '/', { token: secret, viewport: { width: 320, height: 640 }, hasTouch: true });
    await expectConnection(page, 'Live');
    await expectVisible(page.getByRole('link', { name }));
    expect(await overflowPx(page), 'the overview').toBe(0);

    await page.getByRole('link', { name }).tap();
    await expectVisible(page.locator('canvas').last());
    await setting(page, 'samples').fill('6');
    expect(await overflowPx(page), 'a namespace').toBe(0);

    await button(page, 'Delete').tap();
    await expectVisible(page.getByRole('dialog'));
    expect(await overflowPx(page), 'a dialog').toBe(0);

    await button(page, 'Cancel').tap();
    await page.getByRole('link', { name: 'API keys' }).tap();
    await expectVisible(button(page, 'Revoke narrow'));
    expect(await overflowPx(page), 'the API keys').toBe(0);

    await button(page, 'New API key').tap();
    await page.getByLabel('Only those I choose').tap();
    await expectVisible(page.getByRole('checkbox', { name }));
    expect(await overflowPx(page), 'a new key').toBe(0);

    await button(page, 'Cancel').tap();
    await button(page, 'Sign out').tap();
    await expectVisible(heading(page, 'Sign in'));
    expect(await overflowPx(page), 'the sign-in page').toBe(0);
  });

  test("follows the system's theme until one is chosen, and redraws its charts to match", async () => {
    const page = await visit(server, '/namespace/?name=default', { colorScheme: 'dark' });
    const background = (): Promise<string> => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const linePx = async (): Promise<number> => (await plottedShape(page, 'Expired keys', '--chart-expired')).widthPx;
    await expect.poll(linePx, PATIENTLY).toBeGreaterThan(0);
    const dark = await background();

    await button(page, 'Theme').click();
    await page.getByRole('menuitemradio', { name: 'Light' }).click();
    await expect.poll(background, PATIENTLY).not.toBe(dark);
    await expect.poll(linePx, PATIENTLY).toBeGreaterThan(0);
    await page.reload();
    expect(await background()).not.toBe(dark);
  });
});
