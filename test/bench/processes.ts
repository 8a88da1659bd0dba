import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';
import { BIN, freePort, launch, printed, type Running, scratchDirectory } from '../support/process';
import { findProgram } from '../support/requirements';

export interface Server {
  port: number;
  pid: number;
  /** From starting the process until it said that it was ready. */
  startMs: number;
  /** A clean stop. The next server of its kind finds its files. */
  stop(): Promise<void>;
}

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Starts a scenario's servers on loopback, and sees that none outlives it. */
export class Processes {
  private readonly started: Running[] = [];
  private readonly scratch = scratchDirectory();

  constructor() {
    for (const signal of SIGNALS) process.on(signal, this.interrupt);
  }

  /** The built command, with default settings. */
  ebbcache(token: string): Promise<Server> {
    const args = [BIN, 'serve', '--port', '0', '--data-dir', this.scratch.path];
    return this.start(process.execPath, args, { EBB_ADMIN_TOKEN: token }, /API +http:\/\/\S+:(\d+)\/graphql/);
  }

  /** A server in `peers/`. */
  peer(name: string, env: Record<string, string>): Promise<Server> {
    const file = fileURLToPath(new URL(`peers/${name}.ts`, import.meta.url));
    return this.start(process.execPath, ['--import', 'tsx', file], env, /Listening on port (\d+)\n/);
  }

  async valkey(): Promise<Server & { name: string }> {
    const program = findProgram('valkey-server', 'redis-server');
    if (!program) {
      throw new Error(
        'Neither valkey-server nor redis-server is on PATH. Install one: "apt install redis-server" or "brew install valkey".',
      );
    }
    const args = ['--bind', '127.0.0.1', '--port', String(await freePort()), '--save', '', '--dir', this.scratch.path];
    const server = await this.start(program, args, {}, /port=(\d+)[\s\S]*Ready to accept connections/);
    const [, product, version] = await printed(launch(program, ['--version']), /(\w+) server v=(\S+) /);
    return { ...server, name: `${product} ${version}` };
  }

  async stopAll(): Promise<void> {
    for (const { child } of this.started) child.kill('SIGKILL');
    await Promise.allSettled(this.started.map(({ exited }) => exited));
    this.scratch.remove();
    for (const signal of SIGNALS) process.off(signal, this.interrupt);
  }

  private readonly interrupt = (signal: NodeJS.Signals): never => {
    for (const { child } of this.started) child.kill('SIGKILL');
    this.scratch.remove();
    process.exit(128 + constants.signals[signal]);
  };

  /** `ready` captures the port. */
  private async start(program: string, args: string[], env: Record<string, string>, ready: RegExp): Promise<Server> {
    const spawnedAtMs = performance.now();
    const running = launch(program, args, { NODE_ENV: 'production', ...env });
    this.started.push(running);
    const [, port] = await printed(running, ready);
    const stop = async (): Promise<void> => {
      running.child.kill('SIGTERM');
      if ((await running.exited) !== 0) throw new Error(`${program} did not stop cleanly: ${running.stderr()}`);
    };
    return { port: Number(port), pid: Number(running.child.pid), startMs: performance.now() - spawnedAtMs, stop };
  }
}
