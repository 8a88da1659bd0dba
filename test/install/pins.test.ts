import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/process';

interface Manifest {
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

const readJson = (...path: string[]) => JSON.parse(readFileSync(join(REPOSITORY, ...path), 'utf8'));

const { packages } = readJson('package-lock.json');
const manifests = Object.keys(packages)
  .filter((path) => !path.includes('node_modules/'))
  .map((path): Manifest => readJson(path, 'package.json'));

test.each(Object.entries<string>(readJson('package.json').pinnedBecause))('%s is pinned exactly', (name, reason) => {
  const wanted = manifests.flatMap((each) => ({ ...each.dependencies, ...each.devDependencies })[name] ?? []);

  expect([...new Set(wanted)], reason).toEqual([packages[`node_modules/${name}`].version]);
});
