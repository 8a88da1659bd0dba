import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, test } from 'vitest';
import { REPOSITORY } from './process';

/** The first of the programs that is on PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** A file of the reference material that may lie beside the checkout. */
export function findShared(relativePath: string): string | undefined {
  const path = join(REPOSITORY, '../shared', relativePath);
  return existsSync(path) ? path : undefined;
}

/** A suite that needs something this machine may lack. Without it, the suite is one skip that prints the reason. */
export function describeWith<T>(title: string, found: T | undefined, missing: string, suite: (found: T) => void): void {
  if (found !== undefined) {
    describe(title, () => suite(found));
    return;
  }
  test(title, ({ skip }) => {
    console.warn(`Skipped "${title}": ${missing}`);
    skip(missing);
  });
}
