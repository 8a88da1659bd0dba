import { copyFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/process';
import { type Contents, readContents, type Value } from './support/contents';
import { dataDirectory } from './support/data-directory';
import { clientOf, createNamespace } from './support/namespace-client';

const FIXTURES = join(REPOSITORY, 'test/fixtures/format-1');
const DEADLINE = '2500-01-02T03:04:05.678Z';
const NAMES = Array.from({ length: 200 }, (_, n) => `m${n}`);

const state = (value: Value, expiresAt: string | null = null, tags: string[] = []) => ({ ...value, expiresAt, tags });
const eachName = <T>(payloadOf: (n: number) => T) => Object.fromEntries(NAMES.map((name, n) => [name, payloadOf(n)]));

/** The log reaches this by every kind of edit and removal, behind a rewritten part. */
const CONTENTS: Contents = {
  'text 😀': state({ type: 'STRING', text: 'a\0é😀' }),
  empty: state({ type: 'STRING', text: '' }, DEADLINE),
  count: state({ type: 'STRING', text: '42' }, null, ['counters']),
  fresh: state({ type: 'STRING', text: 'refreshed in 60 years' }, DEADLINE, ['pages', 'é']),
  stale: state({ type: 'STRING', text: 'due for a refresh' }),
  list: state({ type: 'LIST', items: ['a', 'b', 'c'] }, DEADLINE),
  hash: state({ type: 'HASH', members: { name: 'Ada', born: '1815' } }),
  set: state({ type: 'SET', members: { a: true, b: true } }),
  zset: state({ type: 'ZSET', members: { low: -1.5, high: 1e100 } }),
  'large list': state({ type: 'LIST', items: NAMES }),
  'large hash': state({ type: 'HASH', members: eachName(String) }, DEADLINE),
  'large set': state({ type: 'SET', members: eachName(() => true as const) }),
  'large zset': state({ type: 'ZSET', members: eachName((n) => n / 4) }),
};

/** Serves the fixture's files as those of a namespace. */
async function open(persistence: string, ...fileNames: string[]) {
  const directory = dataDirectory();
  const first = await directory.start();
  await createNamespace(first, 'old', { persistence, lfuDecayTime: 0 });
  await first.stop();
  const stem = directory.fileOf('old', persistence.toLowerCase()).replace(/\.\w+$/, '');
  for (const name of fileNames) copyFileSync(join(FIXTURES, name), stem + extname(name));
  return clientOf(await directory.start(), 'old');
}

test.each([
  ['SNAPSHOT', ['keys.snapshot']],
  ['AOF', ['keys.aof', 'keys.recency']],
])('the %s files of format version 1 open whole', async (persistence, fileNames) => {
  const client = await open(persistence, ...fileNames);
  const claim = async (key: string) =>
    (await client.server.data(`mutation { ${client.call('claim', { key }, '{ lease }')} }`)).claim;
  expect(await client.read('inspect', { key: 'text 😀' }, '{ frequency }')).toEqual({ frequency: 25 });
  expect(await readContents(client)).toEqual(CONTENTS);
  expect([await claim('fresh'), await claim('stale')]).toEqual([{ lease: null }, { lease: expect.any(String) }]);
  expect(await client.write('invalidate', { tags: ['counters', 'é'] })).toBe(2);
});

test('a log of format version 1 keeps only what follows its flush', async () => {
  expect(await readContents(await open('AOF', 'flushed.aof'))).toEqual({ after: state({ type: 'STRING', text: 'v' }) });
});
