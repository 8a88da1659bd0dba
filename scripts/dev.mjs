// Runs the server, rebuilt and restarted on every change, and the console under `next dev`. Flags go to the server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { context, stop as stopEsbuild } from 'esbuild';
import { BUNDLE_OPTIONS, writeBundle } from './server-bundle.mjs';

const DEFAULT_PORT = '4000';
const BIN = fileURLToPath(new URL('../bin/ebbcache.js', import.meta.url));
const CONSOLE_DIR = new URL('../apps/console/', import.meta.url);
const NEXT = createRequire(CONSOLE_DIR).resolve('next/dist/bin/next');

/** Starts a Node program, and returns the function that stops it and waits for its end. */
function start(args, options) {
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'inherit', 'inherit'], ...options });
  const exited = once(child, 'exit');
  return async () => {
    child.kill('SIGTERM');
    await exited;
  };
}

const { values: flags } = parseArgs({ options: { port: { type: 'string' } }, strict: false });
const port = flags.port ?? (process.env.EBB_PORT || DEFAULT_PORT);

let stopServer;
let stopping = false;

async function restartServer({ errors, outputFiles }) {
  // esbuild has printed the errors, and the last good server keeps running.
  if (errors.length > 0) return;
  if (stopServer) console.log('\nThe source changed: restarting the server.');
  await stopServer?.();
  writeBundle(outputFiles);
  if (!stopping) stopServer = start([BIN, 'serve', ...process.argv.slice(2)]);
}

const bundler = await context({
  ...BUNDLE_OPTIONS,
  plugins: [{ name: 'restart-server', setup: (build) => build.onEnd(restartServer) }],
});
await bundler.watch();

const stopConsole = start([NEXT, 'dev', '--hostname', '127.0.0.1'], {
  cwd: CONSOLE_DIR,
  env: { ...process.env, NEXT_TELEMETRY_DISABLED: '1', EBB_DEV_API_URL: `http://127.0.0.1:${port}` },
});

async function stop() {
  if (stopping) return;
  stopping = true;
  // A watching esbuild can outlive this process, and would keep its terminal or pipe open.
  await Promise.all([stopServer?.(), stopConsole(), stopEsbuild()]);
  process.exit(0);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
