import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '../../support/process';

/** The JavaScript blocks of a page of the manual, pointed at a test's server. */
export function snippetsOf(page: string, server: { url: string }): string[] {
  const text = readFileSync(join(REPOSITORY, 'docs', page), 'utf8');
  return [...text.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) =>
    code.replaceAll('http://127.0.0.1:4000', server.url),
  );
}
