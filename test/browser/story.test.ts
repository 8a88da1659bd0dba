import { expect, onTestFinished, test } from 'vitest';
import { scratchDirectory } from '../support/process';
import type { TestServer } from '../support/server';
import { CONNECTION_ERRORS, describeInChromium, PATIENTLY } from './support/browser';
import { button, configOf, expectConnection, expectVisible, heading, serverForTest, setting } from './support/console';
import { type LineShape, plottedShape } from './support/plotted';

let keysWritten = 0;

async function writeNewKeys(server: TestServer, count: number, ttlMs?: number): Promise<void> {
  const entries = Array.from({ length: count }, () => ({ key: `k${keysWritten++}`, value: 'x'.repeat(500), ttlMs }));
  await server.data('mutation ($entries: [EntryInput!]!) { setMany(namespace: "shop", entries: $entries) }', {
    entries,
  });
}

describeInChromium('an operator', (visit) => {
  test('creates a namespace, watches keys expire and be evicted, and tunes it for good', async () => {
    const dataDir = scratchDirectory();
    onTestFinished(dataDir.remove);
    const server = await serverForTest({ dataDir: dataDir.path });
    const page = await visit(server, '/', { expectedErrors: [CONNECTION_ERRORS] });
    const evicted = (): Promise<LineShape> => plottedShape(page, 'Evicted keys', '--chart-evicted');
    const expired = (): Promise<LineShape> => plottedShape(page, 'Expired keys', '--chart-expired');

    await button(page, 'New namespace').click();
    await page.getByLabel('Name', { exact: true }).fill('shop');
    await setting(page, 'maxmemory').fill('64kb');
    await button(page, 'Create namespace').click();
    await expectVisible(heading(page, 'shop'));
    expect(await configOf(server, 'shop')).toMatchObject({ policy: 'ALLKEYS_LRU', maxmemory: 65_536 });

    // With no traffic both lines are drawn, and flat.
    await expect.poll(async () => (await evicted()).widthPx, PATIENTLY).toBeGreaterThan(8);
    expect((await evicted()).rise).toBeLessThan(0.03);
    expect((await expired()).rise).toBeLessThan(0.03);

    // These fit, so they expire and nothing is evicted.
    await writeNewKeys(server, 40, 50);
    await expect.poll(async () => (await expired()).rise, PATIENTLY).toBeGreaterThan(0.3);
    expect((await evicted()).rise).toBeLessThan(0.03);

    await writeNewKeys(server, 1000);
    await expect.poll(async () => (await evicted()).rise, PATIENTLY).toBeGreaterThan(0.3);
    expect((await plottedShape(page, 'Memory', '--chart-memory')).rise).toBeGreaterThan(0.3);

    await setting(page, 'policy').selectOption('ALLKEYS_LFU');
    await setting(page, 'samples').fill('12');
    await button(page, 'Save changes').click();
    await expectVisible(page.getByText('Settings saved'));

    await server.stop();
    await expectConnection(page, 'Offline');
    await expectVisible(page.getByRole('alert').filter({ hasText: 'Reconnecting' }));
    const restarted = await serverForTest({ dataDir: dataDir.path, port: server.port });
    await expectConnection(page, 'Live');

    // The outage is a gap in the line, and what was drawn before it stays.
    await expect.poll(async () => (await evicted()).gapPx, PATIENTLY).toBeGreaterThan(1);
    expect((await evicted()).rise).toBeGreaterThan(0.3);

    await page.reload();
    expect(await setting(page, 'policy').inputValue()).toBe('ALLKEYS_LFU');
    expect(await configOf(restarted, 'shop')).toMatchObject({ policy: 'ALLKEYS_LFU', samples: 12, maxmemory: 65_536 });
  });
});
