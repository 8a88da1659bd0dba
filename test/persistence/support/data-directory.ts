import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { BIN, launch, type Running, scratchDirectory } from '../../support/process';
import { startServer, TEST_TOKEN, type TestServer } from '../../support/server';

export type DataDirectory = ReturnType<typeof dataDirectory>;

/** A data directory that outlives the servers which a test runs on it. All of them end with the test. */
export function dataDirectory() {
  const { path, remove } = scratchDirectory();
  const folder = join(path, 'namespaces');
  const processes: Running[] = [];
  onTestFinished(async () => {
    for (const { child } of processes) child.kill('SIGKILL');
    await Promise.all(processes.map(({ exited }) => exited));
    remove();
  });

  async function start(): Promise<TestServer> {
    const server = await startServer({ dataDir: path });
    processes.push(server);
    return server;
  }

  /** As `start`, without waiting for the server to be ready. */
  function launchOn(port: number): Running {
    const args = [BIN, 'serve', '--port', String(port), '--data-dir', path];
    const running = launch(process.execPath, args, { EBB_ADMIN_TOKEN: TEST_TOKEN });
    processes.push(running);
    return running;
  }

  async function restart(server: TestServer, signal: NodeJS.Signals): Promise<TestServer> {
    const code = await server.stop(signal);
    if (signal !== 'SIGKILL' && code !== 0) throw new Error(`The server ended with ${code}:\n${server.stderr()}`);
    return start();
  }

  const fileNamesOf = (namespace: string): string[] =>
    readdirSync(folder).filter((name) => new RegExp(`^${namespace}-[0-9a-f]{8}\\.`).test(name));

  const extensionsOf = (namespace: string): string[] =>
    fileNamesOf(namespace)
      .map((name) => name.slice(name.indexOf('.') + 1))
      .sort();

  /** The path of a file that exists. */
  function fileOf(namespace: string, extension: string): string {
    const name = fileNamesOf(namespace).find((candidate) => candidate.endsWith(`.${extension}`));
    if (!name) throw new Error(`"${namespace}" has no .${extension} file, only [${extensionsOf(namespace)}].`);
    return join(folder, name);
  }

  /** Of every plain file of the namespaces, by path. */
  const checksums = (): Record<string, string> =>
    Object.fromEntries(
      readdirSync(folder, { withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ name }) => join(folder, name))
        .map((file) => [file, createHash('sha256').update(readFileSync(file)).digest('hex')]),
    );

  return { path, start, launchOn, restart, extensionsOf, fileOf, checksums };
}
