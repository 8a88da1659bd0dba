import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { REPOSITORY, runCommand } from '../support/process';
import { startServer } from '../support/server';
import { connectClient } from '../support/websocket';

const page = (name: string) => readFileSync(join(REPOSITORY, 'docs', name), 'utf8');

/** A GraphQL block, and the JSON block that follows it, if one does. */
const EXAMPLE = /```graphql\n([^`]*)```(?:\s*```json\n([^`]*)```)?/g;

const PAGES = ['../README.md', ...readdirSync(join(REPOSITORY, 'docs')).filter((name) => name.endsWith('.md'))];

test.each(PAGES.filter((name) => page(name).includes('```graphql')))(
  'the GraphQL examples in %s run in order, and give the answers shown',
  async (name) => {
    const server = await startServer();
    onTestFinished(async () => void (await server.stop()));
    const examples = [...page(name).matchAll(EXAMPLE)];
    expect(examples).toHaveLength(page(name).split('```graphql').length - 1);
    for (const [, query, shown] of examples) {
      const answer = query.startsWith('subscription')
        ? (await connectClient(server).subscribe(query).next()).value
        : await server.send(query);
      expect(answer, query).toEqual(shown ? JSON.parse(shown) : { data: expect.any(Object) });
    }
  },
);

test('server.md names every flag and variable of serve', async () => {
  const { stdout } = await runCommand(['serve', '--help']);
  const names = stdout.match(/--[a-z-]+(?= <)|EBB_[A-Z_]+/g) ?? [];
  expect(names).toContain('--port');
  expect(names.filter((name) => !page('server.md').includes(`\`${name}\``))).toEqual([]);
});
