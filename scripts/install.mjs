// Installs what the workspaces need to build and serve. With --all, also the root's devDependencies, which only tests,
// checks and benchmarks use. It runs before node_modules exists, so it uses only built-ins.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import '../bin/node-version.js';
import { ROOT, step } from './step.mjs';
import { removeLockfileCopy, runWithAddresses } from './tarball-addresses.mjs';

const FLAGS = '--ignore-scripts --include=dev --include=optional --no-audit --no-fund';

const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));
const wantsAll = process.argv.includes('--all');
const lockfile = readJson('package-lock.json');
const locked = Object.entries(lockfile.packages);

// npm's own record of node_modules, so an install made by hand counts too.
const RECORD = 'node_modules/.package-lock.json';
const recorded = existsSync(join(ROOT, RECORD)) ? readJson(RECORD).packages : {};
// After `npm install --package-lock-only` it lists packages that are not there.
const installed = Object.fromEntries(Object.entries(recorded).filter(([path]) => existsSync(join(ROOT, path))));

const namedByWorkspaces = new Set(
  locked
    .filter(([path]) => path !== '' && !path.includes('node_modules/'))
    .flatMap(([, { dependencies, devDependencies }]) => Object.keys({ ...dependencies, ...devDependencies }))
    .map((name) => `node_modules/${name}`),
);
const lacking = locked
  .filter(([path, { optional }]) => path.includes('node_modules/') && !optional)
  .filter(([path, { version }]) => !(path in installed) || installed[path].version !== version);
// What the build needs only indirectly comes and changes with a package that is named, or installed.
const isOutdated = lacking.some(([path, { link }]) => link || path in installed || namedByWorkspaces.has(path));

// One that a killed install left behind would hide the lockfile.
removeLockfileCopy();
if (isOutdated) {
  await step(
    'Installing dependencies',
    runWithAddresses(`npm ci ${FLAGS}${wantsAll ? '' : ' --workspaces'}`, lockfile),
  );
} else if (wantsAll && lacking.length > 0) {
  // `npm ci` would start from nothing, and take the packages from under a running server.
  await step('Installing the tools for tests', runWithAddresses(`npm install --no-save ${FLAGS}`, lockfile));
}

// Our npm scripts say `exec`, as otherwise npm's signals stop at the shell. Windows has no such command, so add one.
writeFileSync(join(ROOT, 'node_modules/.bin/exec.cmd'), '@%*\r\n');
