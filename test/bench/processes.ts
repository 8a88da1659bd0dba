import { writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BIN, freePort, launch, printed, type Running, scratchDirectory } from '../support/process';
import { findProgram } from '../support/requirements';
import { eventually } from '../support/valkey';
import { Ebbcache, TOKEN } from './caches';

export interface Server {
  port: number;
  pid: number;
  running: Running;
  /** From starting the process until it said that it was ready. */
  startMs: number;
  /** A clean stop. The next server of its kind finds its files. */
  stop(): Promise<void>;
}

export interface ProbedServer extends Server {
  /** With `probesLoop`: the event loop's p99.9 and longest delay since the last call. */
  loopDelayMs(): Promise<[p999: number, longest: number]>;
}

const LOOP_PROBE = new URL('loop-probe.mjs', import.meta.url).href;
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Starts a scenario's servers on loopback, and sees that none outlives it. */
export class Processes {
  private readonly started: Running[] = [];
  private readonly scratch = scratchDirectory();

  constructor() {
    for (const signal of SIGNALS) process.on(signal, this.interrupt);
  }

  /** The built command, with default settings. One that runs beside another needs its own folder. */
  async ebbcache({ ownFolder = false, probesLoop = false, env = {} } = {}): Promise<ProbedServer> {
    const folder = join(this.scratch.path, ownFolder ? `own-${this.started.length}` : 'data');
    const args = [...(probesLoop ? ['--import', LOOP_PROBE] : []), BIN, 'serve', '--port', '0', '--data-dir', folder];
    const server = await this.start(
      process.execPath,
      args,
      { EBB_ADMIN_TOKEN: TOKEN, ...env },
      /API +http:\/\/\S+:(\d+)\/graphql/,
    );
    let reports = 0;
    async function loopDelayMs(): Promise<[number, number]> {
      server.running.child.kill('SIGUSR2');
      const [, p999, longest] = await printed(server.running, new RegExp(`Delay ${++reports}: (\\S+) (\\S+) ms`));
      return [Number(p999), Number(longest)];
    }
    return { ...server, loopDelayMs };
  }

  /** Its namespace "default" is on that backend. */
  async ebbcacheOn(valkey: Server): Promise<Server> {
    const env = { EBB_BACKENDS: `valkey=redis://127.0.0.1:${valkey.port}` };
    const node = await this.ebbcache({ ownFolder: true, env });
    await new Ebbcache(node).send(
      'mutation { deleteNamespace(name: "default") createNamespace(name: "default", backend: "valkey") { id } }',
    );
    return node;
  }

  /** A server in `peers/`. */
  peer(name: string, env: Record<string, string> = {}): Promise<Server> {
    const file = fileURLToPath(new URL(`peers/${name}.ts`, import.meta.url));
    return this.start(
      process.execPath,
      ['--import', 'tsx', file],
      { BENCH_TOKEN: TOKEN, ...env },
      /Listening on port (\d+)\n/,
    );
  }

  /** Undefined if it is not installed. */
  async webdis(valkey: Server): Promise<Server | undefined> {
    const program = findProgram('webdis');
    if (!program) return undefined;
    const port = await freePort();
    const file = join(this.scratch.path, 'webdis.json');
    const addresses = { redis_host: '127.0.0.1', redis_port: valkey.port, http_host: '127.0.0.1', http_port: port };
    const logfile = join(this.scratch.path, 'webdis.log');
    writeFileSync(file, JSON.stringify({ ...addresses, threads: 1, daemonize: false, verbosity: 0, logfile }));
    // It prints nothing when it is ready.
    const server = await this.start(program, [file], {}, undefined);
    await eventually('Webdis answers', async () => (await fetch(`http://127.0.0.1:${port}/PING`)).ok);
    return { ...server, port };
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
  private async start(
    program: string,
    args: string[],
    env: Record<string, string>,
    ready: RegExp | undefined,
  ): Promise<Server> {
    const spawnedAtMs = performance.now();
    const running = launch(program, args, { NODE_ENV: 'production', ...env });
    this.started.push(running);
    const [, port] = ready ? await printed(running, ready) : [];
    const stop = async (): Promise<void> => {
      running.child.kill('SIGTERM');
      if ((await running.exited) !== 0) throw new Error(`${program} did not stop cleanly: ${running.stderr()}`);
    };
    return {
      port: Number(port),
      pid: Number(running.child.pid),
      startMs: performance.now() - spawnedAtMs,
      running,
      stop,
    };
  }
}
