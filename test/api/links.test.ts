import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/process';

const DOCS = readdirSync(join(REPOSITORY, 'docs')).filter((name) => name.endsWith('.md'));
const PAGES = ['README.md', 'examples/noteboard/README.md', ...DOCS.map((name) => `docs/${name}`)];

const proseOf = (path: string): string => readFileSync(path, 'utf8').replace(/^ *```[\s\S]*?^ *```/gm, '');

/** As GitHub makes them from the headings. */
const anchorsOf = (path: string): string[] =>
  Array.from(proseOf(path).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function resolves(page: string, link: string): boolean {
  const [file, anchor] = link.split('#');
  const target = file ? resolve(dirname(page), file) : page;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

test('every link within the manual leads to a file, and to a heading in it', () => {
  const links = PAGES.flatMap((page) =>
    Array.from(proseOf(join(REPOSITORY, page)).matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g), ([, link]) => ({ page, link })),
  );
  expect(links).toContainEqual({ page: 'docs/server.md', link: 'access.md#other-origins' });
  expect(links.filter(({ page, link }) => !resolves(join(REPOSITORY, page), link))).toEqual([]);
});
