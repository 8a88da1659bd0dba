import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDirectory } from '../support/process';
import { describeInChromium, PATIENTLY } from './support/browser';
import { createNamespace, expectText, expectVisible, region, serverForTest } from './support/console';
import { type LineShape, plottedShape } from './support/plotted';
import { numbered, writeKeys } from './support/traffic';

const DOWNTIME_MS = 3000;

describeInChromium('history in the console', (visit) => {
  test('charts open filled, mark a flush, show a restart as a gap, and share a cursor and a range', async () => {
    const dataDir = scratchDirectory();
    onTestFinished(dataDir.remove);
    const first = await serverForTest({ dataDir: dataDir.path });
    await createNamespace(first, 'shop', { maxmemory: '64kb' });
    await writeKeys(first, 'shop', numbered('k', 1000));
    await first.data('mutation { flushNamespace(name: "shop") }');
    const recorded = async (): Promise<{ evictedKeys: number }[]> => {
      const query =
        'query ($from: DateTime!) { namespace(name: "shop") { history(from: $from, stepSeconds: 1) { evictedKeys } } }';
      return (await first.data(query, { from: new Date(Date.now() - 600_000) })).namespace.history;
    };
    // The evictions are in the history, and so is a quiet second after them.
    await expect
      .poll(async () => (await recorded()).map(({ evictedKeys }) => Math.sign(evictedKeys)).join(''), PATIENTLY)
      .toMatch(/10+$/);
    await first.stop();
    await sleep(DOWNTIME_MS);
    const server = await serverForTest({ dataDir: dataDir.path });

    // Nothing is evicted from here on, so all that the page draws of it comes from the history.
    const page = await visit(server, '/namespace/?name=shop');
    const chart = region(page, 'Evicted keys');
    const evicted = (): Promise<LineShape> => plottedShape(page, 'Evicted keys', '--chart-evicted');
    for (const _load of ['first', 'again']) {
      await expect.poll(async () => (await evicted()).rise, PATIENTLY).toBeGreaterThan(0.3);
      await expect.poll(async () => (await evicted()).gapPx, PATIENTLY).toBeGreaterThan(1);
      await expectVisible(chart.getByRole('img', { name: 'No data from' }));
      await expectVisible(chart.getByRole('img', { name: 'Flushed, by admin token' }));
      await page.reload();
    }

    await chart.getByRole('slider').press('Home');
    await expectText(region(page, 'Memory'), /^Memory\s+\d\d:\d\d:\d\d/);
    await chart.getByRole('slider').blur();

    await page.getByRole('radio', { name: '1h' }).click();
    await expectVisible(page.getByText('One point per 1 min'));
    await page.reload();
    expect(await page.getByRole('radio', { name: '1h' }).isChecked()).toBe(true);

    await page.getByRole('radio', { name: '15m' }).click();
    await expectVisible(page.getByText('One point per 5 s'));
    const plot = chart.locator('.u-over');
    await plot.hover({ position: { x: 270, y: 40 } });
    const box = await plot.boundingBox();
    await page.mouse.down();
    await page.mouse.move((box?.x ?? 0) + (box?.width ?? 0) - 1, (box?.y ?? 0) + 40, { steps: 4 });
    await page.mouse.up();
    await expectVisible(page.getByText('One point per 1 s'));
    expect(page.url()).toMatch(/range=\d+-\d+/);
    await page.goBack();
    await expect.poll(() => page.getByRole('radio', { name: '15m' }).isChecked(), PATIENTLY).toBe(true);
  });
});
