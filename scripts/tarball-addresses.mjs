// The lockfile names no registry, so npm would download each package's list of versions just to find its tarball,
// which is two fifths of an install's work. For one command, a copy of the lockfile gives it the usual addresses.
import { rmSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { ROOT, run } from './step.mjs';

/** npm prefers a file of this name to package-lock.json. */
const COPY = join(ROOT, 'npm-shrinkwrap.json');
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

export const removeLockfileCopy = () => rmSync(COPY, { force: true });

function exitOn(signal) {
  removeLockfileCopy();
  process.exit(128 + constants.signals[signal]);
}

function withAddresses(lockfile, registry) {
  const packages = Object.entries(lockfile.packages).map(([path, entry]) => {
    if (!entry.integrity) return [path, entry];
    const name = entry.name ?? path.split('node_modules/').at(-1);
    return [path, { resolved: `${registry}/${name}/-/${name.split('/').at(-1)}-${entry.version}.tgz`, ...entry }];
  });
  return { ...lockfile, packages: Object.fromEntries(packages) };
}

/** Runs an install. npm still checks each tarball's hash, and a registry that keeps them elsewhere gets a plain run. */
export async function runWithAddresses(command, lockfile) {
  const registry = await run('npm config get registry');
  if (!registry.ok) return run(command);
  for (const signal of SIGNALS) process.on(signal, exitOn);
  writeFileSync(COPY, JSON.stringify(withAddresses(lockfile, registry.stdout.trim().replace(/\/$/, ''))));
  const result = await run(command).finally(removeLockfileCopy);
  for (const signal of SIGNALS) process.off(signal, exitOn);
  return result.ok ? result : run(command);
}
