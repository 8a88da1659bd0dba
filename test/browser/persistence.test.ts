import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDirectory } from '../support/process';
import type { TestServer } from '../support/server';
import { describeInChromium, PATIENTLY } from './support/browser';
import {
  button,
  createNamespace,
  expectConnection,
  expectVisible,
  heading,
  serverForTest,
  setting,
} from './support/console';

function lastingDataDir(): string {
  const directory = scratchDirectory();
  onTestFinished(directory.remove);
  return directory.path;
}

function filesOf({ dataDir }: TestServer, name: string): string[] {
  const folder = join(dataDir, 'namespaces');
  return readdirSync(folder)
    .filter((file) => file.startsWith(`${name}-`))
    .map((file) => join(folder, file));
}

describeInChromium('persistence in the console', (visit) => {
  test('Save now comes with a mode that has it, and what it saved survives a kill', async () => {
    const dataDir = lastingDataDir();
    const server = await serverForTest({ dataDir });
    const page = await visit(server, '/namespace/?name=default');
    await setting(page, 'persistence').selectOption('SNAPSHOT');
    expect(await button(page, 'Save now').count()).toBe(0);
    await button(page, 'Save changes').click();
    await expectVisible(button(page, 'Save now'));

    await server.data('mutation { set(key: "a", value: "kept") }');
    await button(page, 'Save now').click();
    await expectVisible(page.getByText('Saved default to disk'));
    await page.close();
    await server.stop('SIGKILL');
    const restarted = await serverForTest({ dataDir });
    expect(await restarted.data('{ get(key: "a") }')).toEqual({ get: 'kept' });
  });

  test('a save that fails says why, until one succeeds', async () => {
    const server = await serverForTest();
    await createNamespace(server, 'blocked', { persistence: 'SNAPSHOT' });
    await server.data('mutation { save(namespace: "blocked") }');
    const [snapshot = ''] = filesOf(server, 'blocked');
    rmSync(snapshot);
    mkdirSync(snapshot);

    const page = await visit(server, '/namespace/?name=blocked');
    await button(page, 'Save now').click();
    const alert = page.getByRole('main').getByRole('alert');
    expect(await alert.innerText()).toContain(snapshot);

    rmSync(snapshot, { recursive: true });
    await button(page, 'Save now').click();
    await expectVisible(page.getByText('Saved blocked to disk'));
    expect(await alert.count()).toBe(0);
  });

  test('a namespace with a damaged file says so and can be deleted, while the others stay live', async () => {
    const dataDir = lastingDataDir();
    const first = await serverForTest({ dataDir });
    await createNamespace(first, 'broken', { persistence: 'SNAPSHOT' });
    await first.data('mutation { set(namespace: "broken", key: "a", value: "1") }');
    await first.stop();
    for (const file of filesOf(first, 'broken')) writeFileSync(file, 'This is not a snapshot, nor anything like one.');

    const server = await serverForTest({ dataDir });
    const [refusal] = (await server.send('{ get(namespace: "broken", key: "a") }')).errors ?? [];
    expect(refusal?.extensions?.code).toBe('STORAGE_FAILED');
    const page = await visit(server);
    const row = (name: string): Promise<string> =>
      page
        .getByRole('listitem')
        .filter({ has: page.getByRole('link', { name }) })
        .innerText();
    await expectConnection(page, 'Live');
    await expect.poll(() => row('broken'), PATIENTLY).toContain(refusal?.message);
    expect(await button(page, 'Flush broken').count()).toBe(0);
    await server.data('mutation { set(key: "a", value: "1") }');
    await expect.poll(() => row('default'), PATIENTLY).toMatch(/Keys\s+1\s/);

    await page.getByRole('link', { name: 'broken' }).click();
    await expectVisible(heading(page, 'This namespace is unavailable'));
    expect(await page.getByRole('main').innerText()).toContain(refusal?.message);
    expect(await page.getByRole('main').getByRole('button').allInnerTexts()).toEqual(['Delete']);

    await button(page, 'Delete').click();
    await page.getByLabel('to confirm').fill('broken');
    await button(page, 'Delete namespace').click();
    await expectVisible(page.getByText('Deleted broken'));
    await expect.poll(() => page.getByRole('listitem').count(), PATIENTLY).toBe(1);
    expect(filesOf(server, 'broken')).toEqual([]);
  });
});
