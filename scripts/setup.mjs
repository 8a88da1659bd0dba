// Installs what is missing and builds what has changed. It runs before node_modules exists, so it uses only built-ins.
// It reports on standard error, which leaves standard output to the command that follows, or to `npm pack --json`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import '../bin/node-version.js';

/** A step that ends sooner than this had nothing to do, and is not mentioned. */
const ANNOUNCE_AFTER_MS = 1500;

/** Settings of the calling npm that would send our own install elsewhere, or leave out the build tools. */
const CALLER_SETTINGS = /^npm_config_(global|location|prefix|omit|production|dry_run|workspaces?)$/i;

const root = fileURLToPath(new URL('..', import.meta.url));
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !CALLER_SETTINGS.test(name))),
  NEXT_TELEMETRY_DISABLED: '1',
  TURBO_TELEMETRY_DISABLED: '1',
  TURBO_TELEMETRY_MESSAGE_DISABLED: '1',
};

/** Runs a command, and shows its output only if it fails. */
async function step(title, command) {
  const announcement = setTimeout(() => console.error(`${title}…`), ANNOUNCE_AFTER_MS);
  const child = spawn(command, { cwd: root, env, shell: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = [];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => output.push(chunk));
  const [code] = await once(child, 'close');
  clearTimeout(announcement);
  if (code === 0) return;
  await new Promise((done) => process.stderr.write(`${Buffer.concat(output)}\n${title} failed.\n`, done));
  process.exit(1);
}

/** Compares the lockfile with npm's own record of node_modules, so an install made by hand counts too. */
function isInstalled() {
  const record = join(root, 'node_modules/.package-lock.json');
  if (!existsSync(record)) return false;
  const [locked, installed] = [join(root, 'package-lock.json'), record].map(
    (file) => JSON.parse(readFileSync(file, 'utf8')).packages,
  );
  return Object.entries(locked)
    .filter(([path, { optional }]) => path.includes('node_modules/') && !optional)
    .every(([path, { version }]) => path in installed && installed[path].version === version);
}

if (!isInstalled()) {
  await step(
    'Installing dependencies',
    'npm ci --ignore-scripts --include=dev --include=optional --no-audit --no-fund',
  );
}

// Our npm scripts say `exec`, as otherwise npm's signals stop at the shell. Windows has no such command, so add one.
writeFileSync(join(root, 'node_modules/.bin/exec.cmd'), '@%*\r\n');

await step('Building', 'node node_modules/turbo/bin/turbo run build --output-logs=errors-only');
