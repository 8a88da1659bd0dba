import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { satisfies } from 'semver';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/process';

interface Locked {
  resolved?: string;
  link?: boolean;
  dev?: boolean;
  devOptional?: boolean;
  engines?: { node?: string };
  optionalDependencies?: Record<string, string>;
}

const OLDEST_NODE = '20.19.0';

const packages = Object.entries<Locked>(
  JSON.parse(readFileSync(join(REPOSITORY, 'package-lock.json'), 'utf8')).packages,
);
const pathsWhere = (matches: (entry: Locked) => unknown) =>
  packages.filter(([, entry]) => matches(entry)).map(([path]) => path);
const copiesOf = (name: string) => packages.filter(([path]) => path.endsWith(`node_modules/${name}`));

test('the lockfile names no registry', () => {
  expect(pathsWhere(({ resolved, link }) => resolved && !link)).toEqual([]);
});

test("the lockfile has every platform's binaries", () => {
  const optional = packages.flatMap(([, entry]) => Object.keys(entry.optionalDependencies ?? {}));
  expect(optional).toContain('@libsql/darwin-arm64');
  expect(optional.filter((name) => copiesOf(name).length === 0)).toEqual([]);
});

test(`every run-time dependency supports Node ${OLDEST_NODE}`, () => {
  expect(
    pathsWhere(
      ({ dev, devOptional, engines }) => !dev && !devOptional && !satisfies(OLDEST_NODE, engines?.node ?? '*'),
    ),
  ).toEqual([]);
});

test.each(['graphql', 'libsql'])('there is one copy of %s', (name) => {
  expect(copiesOf(name)).toHaveLength(1);
});
