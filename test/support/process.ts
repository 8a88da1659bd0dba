import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(REPOSITORY, 'bin/ebbcache.js');

export interface Running {
  child: ChildProcess;
  stdout(): string;
  stderr(): string;
  /** The exit code, or null after a signal that the process did not handle. */
  exited: Promise<number | null>;
}

/** Starts a program with none of the developer's own EBB_* settings. */
export function launch(program: string, args: string[], env: Record<string, string | undefined> = {}): Running {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('EBB_'));
  const child = spawn(program, args, { env: { ...Object.fromEntries(inherited), ...env } });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  const exited = once(child, 'close').then(([code]) => code);
  return { child, stdout: () => output.stdout, stderr: () => output.stderr, exited };
}

/** Runs `ebbcache ARGS` to its end. */
export async function runCommand(args: string[], env: Record<string, string | undefined> = {}) {
  const running = launch(process.execPath, [BIN, ...args], env);
  const code = await running.exited;
  return { code, stdout: running.stdout(), stderr: running.stderr() };
}

/** Resolves once standard output matches, and fails with all output if the process ends first. */
export function printed(running: Running, pattern: RegExp): Promise<RegExpExecArray> {
  return new Promise((resolve, reject) => {
    const look = () => {
      const match = pattern.exec(running.stdout());
      if (!match) return;
      running.child.stdout?.off('data', look);
      resolve(match);
    };
    running.child.stdout?.on('data', look);
    running.exited.then(
      (code) => reject(new Error(`Ended with ${code} before ${pattern}:\n${running.stdout()}${running.stderr()}`)),
      reject,
    );
    look();
  });
}

// Below the ports that the system hands out, which any socket could take before the server that was to have it.
const LOWEST_PORT = 20_000;
const PORTS_PER_WORKER = 750;
const WORKERS_WITH_OWN_PORTS = 16;
// The process id keeps two runs on one machine apart.
let portTurn = process.pid;

/** For a program that cannot pick its own port. It stays free, as each worker goes through a range of its own. */
export async function freePort(): Promise<number> {
  const worker = Number(process.env.VITEST_POOL_ID ?? 0) % WORKERS_WITH_OWN_PORTS;
  const firstPort = LOWEST_PORT + worker * PORTS_PER_WORKER;
  for (let attempts = 0; attempts < PORTS_PER_WORKER; attempts++) {
    const port = firstPort + (portTurn++ % PORTS_PER_WORKER);
    if (await isFree(port)) return port;
  }
  throw new Error(`All ${PORTS_PER_WORKER} ports from ${firstPort} up are in use.`);
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer().on('error', () => resolve(false));
    probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
  });
}

export function scratchDirectory(): { path: string; remove(): void } {
  const path = mkdtempSync(join(tmpdir(), 'ebbcache-'));
  return { path, remove: () => rmSync(path, { recursive: true, force: true }) };
}
