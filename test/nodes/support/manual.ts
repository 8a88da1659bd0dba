import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '../../support/process';

/** The arguments of a command as docs/scaling.md shows it. */
export function documented(command: string): string[] {
  const page = readFileSync(join(REPOSITORY, 'docs/scaling.md'), 'utf8');
  const line = new RegExp(`^ebbcache (${command}\\b.*)`, 'm').exec(page);
  if (!line) throw new Error(`docs/scaling.md does not show "ebbcache ${command}".`);
  return line[1].split(' ');
}
