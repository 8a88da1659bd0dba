import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, test } from 'vitest';

/** The first of the programs that is on PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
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
