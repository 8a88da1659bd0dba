import { setTimeout } from 'node:timers/promises';
import { Redis, type RedisOptions } from 'iovalkey';
import { freePort, launch, printed, scratchDirectory } from './process';
import { findProgram } from './requirements';

export const VALKEY_PROGRAM = findProgram('valkey-server', 'redis-server');
export const VALKEY_MISSING = 'Neither valkey-server nor redis-server is on PATH.';

export type TestValkey = Awaited<ReturnType<typeof startValkey>>;

/** Runs a Valkey or Redis of its own on loopback, and connects to it. It saves nothing, unless `configFile` says to. */
export async function startValkey(
  program: string,
  args: string[] = [],
  configFile?: string,
  clientOptions: RedisOptions = {},
) {
  const scratch = scratchDirectory();
  const port = await freePort();
  const settings = ['--bind', '127.0.0.1', '--port', String(port), '--dir', scratch.path];

  async function run() {
    const running = launch(program, [...(configFile ? [configFile] : ['--save', '']), ...settings, ...args]);
    await printed(running, /Ready to accept connections/);
    const client = new Redis({ host: '127.0.0.1', port, retryStrategy: () => null, ...clientOptions });
    // Tests kill the server. A command that this fails still rejects.
    client.on('error', () => {});
    return { ...running, client };
  }
  let current = await run();

  /** Ends it as a crash does. */
  async function kill(): Promise<void> {
    current.client.disconnect();
    current.child.kill('SIGKILL');
    await current.exited;
  }

  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    /** A new one after each restart. */
    get client() {
      return current.client;
    },
    get isRunning() {
      return current.child.exitCode === null && current.child.signalCode === null;
    },
    kill,
    /** On the same port and folder, with its first settings and no keys of its own. */
    async restart(): Promise<void> {
      await kill();
      current = await run();
    },
    /** Its sockets stay open, and nothing answers. */
    hang: () => void current.child.kill('SIGSTOP'),
    resume: () => void current.child.kill('SIGCONT'),
    async stop(): Promise<void> {
      await kill();
      scratch.remove();
    },
  };
}

/** Asks until the condition holds. One that throws does not hold yet. */
export async function eventually(what: string, condition: () => unknown, timeoutMs = 30_000): Promise<void> {
  let lastError: unknown;
  for (const endMs = Date.now() + timeoutMs; Date.now() < endMs; await setTimeout(25)) {
    try {
      if (await condition()) return;
    } catch (error) {
      lastError = error;
    }
  }
  throw new Error(`Gave up waiting until ${what}.`, { cause: lastError });
}

/** Resolves when the replica has loaded its primary's data, and follows its writes. */
export function inStep(replica: TestValkey): Promise<void> {
  return eventually('the replica is in step', async () => (await replica.client.info()).includes('link_status:up'));
}
