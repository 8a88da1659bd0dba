import { appendFileSync, cpSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort, launch, printed, scratchDirectory } from '../support/process';
import { TEST_TOKEN } from '../support/server';
import { commitAll, copySource, expectWorkingServer, run } from './support';

// These share one copy of the source, and run in order: the first finds it with no node_modules and no .git.
const scratch = scratchDirectory();
const checkout = join(scratch.path, 'a checkout');
const pristine = join(scratch.path, 'pristine');
beforeAll(async () => {
  await copySource(pristine);
  cpSync(pristine, checkout, { recursive: true });
  await commitAll(pristine);
});
afterAll(scratch.remove);

const TEST_TOOLS = ['vitest', '@biomejs/biome', 'playwright-core', 'mercurius'];
const isInstalled = (name: string) => existsSync(join(checkout, 'node_modules', name));

async function startScript(script: string) {
  const port = await freePort();
  const running = launch('npm', ['--prefix', checkout, 'run', script, '--', '--port', String(port)], {
    EBB_ADMIN_TOKEN: TEST_TOKEN,
    NO_COLOR: '1',
    FORCE_COLOR: undefined,
  });
  const stop = () => {
    running.child.kill('SIGTERM');
    return running.exited;
  };
  onTestFinished(async () => void (await stop()));
  await printed(running, /curl .*\n/);
  return { ...running, stop, url: `http://127.0.0.1:${port}` };
}

test('npm start installs, builds and serves, and SIGTERM to npm stops the server', async () => {
  const server = await startScript('start');
  await expectWorkingServer(server.url);

  expect(await server.stop()).toBe(0);
  await expect(fetch(server.url)).rejects.toThrow('fetch failed');
  expect(TEST_TOOLS.filter(isInstalled)).toEqual([]);
});

test('a change in the engine reaches the server, with no new install', async () => {
  const installedAt = () => statSync(join(checkout, 'node_modules/.package-lock.json')).mtimeMs;
  const before = installedAt();
  const engine = join(checkout, 'packages/engine/src/index.ts');
  const original = readFileSync(engine);
  onTestFinished(() => writeFileSync(engine, original));
  appendFileSync(engine, "console.log('changed engine');\n");

  expect((await startScript('start')).stdout()).toContain('changed engine');
  expect(installedAt()).toBe(before);
});

test('npm run dev restarts the server on a change, proxies the console to it, and stops both', async () => {
  const dev = await startScript('dev');
  const [, consoleUrl] = await printed(dev, /Local: +(http:\S+)[\s\S]*Ready/);
  const api = join(checkout, 'packages/api/src/index.ts');
  const original = readFileSync(api);
  onTestFinished(() => writeFileSync(api, original));
  appendFileSync(api, "console.log('changed api');\n");
  await printed(dev, /changed api[\s\S]*curl .*\n/);
  await expectWorkingServer(consoleUrl);

  expect(await dev.stop()).toBe(0);
  for (const url of [dev.url, consoleUrl]) await expect(fetch(url)).rejects.toThrow('fetch failed');
});

test('npm test then adds the tools for tests, and keeps the packages that it finds', async () => {
  const installedAt = () => statSync(join(checkout, 'node_modules/next/package.json')).ctimeMs;
  const before = installedAt();

  expect(await run(checkout, 'npm', 'test', '--', 'packages/engine/test/hash.test.ts')).toContain('passed');
  expect(TEST_TOOLS.filter(isInstalled)).toEqual(TEST_TOOLS);
  expect(installedAt()).toBe(before);
  expect(existsSync(join(checkout, 'npm-shrinkwrap.json'))).toBe(false);
});

test('building and serving change no source file, and leave none that git would list', async () => {
  expect(await run(checkout, 'git', '--git-dir', join(pristine, '.git'), 'status', '--porcelain')).toBe('');
});
