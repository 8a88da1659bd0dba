import { Redis } from 'iovalkey';
import { freePort, launch, printed, scratchDirectory } from './process';
import { findProgram } from './requirements';

export const VALKEY_PROGRAM = findProgram('valkey-server', 'redis-server');
export const VALKEY_MISSING = 'Neither valkey-server nor redis-server is on PATH.';

export type TestValkey = Awaited<ReturnType<typeof startValkey>>;

/** Runs a Valkey or Redis of its own on loopback, and connects to it. It saves nothing, unless `configFile` says to. */
export async function startValkey(program: string, args: string[] = [], configFile?: string) {
  const scratch = scratchDirectory();
  const port = await freePort();
  const settings = ['--bind', '127.0.0.1', '--port', String(port), '--dir', scratch.path];
  const running = launch(program, [...(configFile ? [configFile] : ['--save', '']), ...settings, ...args]);
  await printed(running, /Ready to accept connections/);
  const client = new Redis({ host: '127.0.0.1', port, retryStrategy: () => null });

  async function stop(): Promise<void> {
    client.disconnect();
    running.child.kill();
    await running.exited;
    scratch.remove();
  }

  return { port, client, stop };
}
