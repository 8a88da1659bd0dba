import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { openConnection, rawPost } from '../support/http';
import { freePort } from '../support/process';
import { describeWith, findProgram } from '../support/requirements';
import { TEST_TOKEN } from '../support/server';
import { eventually } from '../support/websocket';
import { dataDirectory } from './support/data-directory';
import { clientOf, createNamespace } from './support/namespace-client';

test('a second server on the directory is refused and changes no file, and a crash leaves no lock', async () => {
  const directory = dataDirectory();
  const first = await directory.start();
  const client = await createNamespace(first, 'log', { persistence: 'AOF' });
  await client.write('incr', { key: 'count' });
  // As during a rewrite. A server that got to start would remove it.
  writeFileSync(`${directory.fileOf('log', 'aof')}.draft`, 'under way');
  const before = directory.checksums();

  const second = directory.launchOn(0);
  expect(await second.exited).toBe(1);
  expect(second.stderr()).toContain(`${directory.path} is in use by another ebbcache process`);
  expect(directory.checksums()).toEqual(before);

  await client.write('incr', { key: 'count' });
  expect(await clientOf(await directory.restart(first, 'SIGKILL'), 'log').read('get', { key: 'count' })).toBe('2');
});

test('a busy port does not cost the warm snapshot', async () => {
  const directory = dataDirectory();
  const first = await directory.start();
  await clientOf(first, 'default').write('set', { key: 'k', value: 'v' });
  await first.stop();
  const occupant = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void occupant.close());
  await once(occupant, 'listening');

  const refused = directory.launchOn((occupant.address() as AddressInfo).port);
  expect([await refused.exited, refused.stderr()]).toEqual([1, expect.stringMatching(/Port \d+ .* in use/)]);
  expect(await clientOf(await directory.start(), 'default').read('get', { key: 'k' })).toBe('v');
});

describeWith('while loading', findProgram('mkfifo'), 'mkfifo is not on PATH.', (mkfifo) => {
  /** A server that has loaded `default` and waits in the next namespace, whose recency file is a named pipe. */
  async function heldWhileLoading() {
    const directory = dataDirectory();
    const first = await directory.start();
    await createNamespace(first, 'held', { persistence: 'AOF' });
    await createNamespace(first, 'later', {});
    for (const name of ['default', 'held', 'later'])
      await clientOf(first, name).write('set', { key: 'k', value: name });
    await first.stop();
    const pipe = directory.fileOf('held', 'aof').replace(/aof$/, 'recency');
    execFileSync(mkfifo, [pipe]);
    const before = directory.checksums();

    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const running = directory.launchOn(port);
    const probe = async (path: string) => {
      const response = await fetch(`${url}${path}`);
      return [response.status, await response.json()];
    };
    await eventually(async () => expect(await probe('/readyz')).toMatchObject([503, { namespacesLoaded: 1 }]));
    // Opening the other end fails until the server waits at its own.
    const release = () => eventually(() => closeSync(openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK)));
    return { directory, before, pipe, running, probe, release, target: { url, port, token: TEST_TOKEN } };
  }

  test('/readyz gives the progress, /healthz is well, and a request waits for its keys', async () => {
    const { probe, release, target } = await heldWhileLoading();
    const request = await openConnection(target);
    request.socket.write(rawPost(target, '{ get(namespace: "later", key: "k") }', 'Connection: close'));
    expect(await probe('/healthz')).toEqual([200, { status: 'ok' }]);
    const progress = { namespacesLoaded: 1, namespacesTotal: 3, loadedBytes: 0, totalBytes: expect.any(Number) };
    expect(await probe('/readyz')).toEqual([503, { status: 'loading', ...progress }]);
    expect(request.text()).toBe('');

    await release();
    expect(await request.closed).toContain('{"data":{"get":"later"}}');
    expect(await probe('/readyz')).toEqual([200, { status: 'ready' }]);
  });

  test.each(['SIGTERM', 'SIGKILL'] as const)('%s changes no file', async (signal) => {
    const { directory, before, pipe, running, release } = await heldWhileLoading();
    running.child.kill(signal);
    if (signal === 'SIGTERM') await release();
    expect(await running.exited).toBe(signal === 'SIGTERM' ? 0 : null);
    expect(running.stdout()).toBe('');
    expect(directory.checksums()).toEqual(before);

    rmSync(pipe);
    const server = await directory.start();
    for (const name of ['default', 'held', 'later'])
      expect(await clientOf(server, name).read('get', { key: 'k' })).toBe(name);
  });
});
