import { copyFileSync, readFileSync } from 'node:fs';
import { INTERNAL_CALLER } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { decodeHeader, FILE_HEADER_BYTES, FORMAT_VERSION } from '../src/persistence/format';
import { machine } from './support/embedded';

const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const fixture = (name: string) => new URL(`../../../test/fixtures/${name}`, import.meta.url);

test('a log of format version 2 opens, with bytes and the edits that version 1 lacks', async () => {
  const { open, path } = machine();
  copyFileSync(fixture('format-2/keys.aof'), path('aof'));
  const { store } = await open({ persistence: 'AOF' });
  expect(store.execute('get', { key: 'bytes' }, INTERNAL_CALLER)).toEqual(EVERY_BYTE);
  for (const size of [6, 200]) {
    const numbers = Array.from({ length: size }, (_, n) => n);
    expect(store.run('lrange', { key: `list:${size}` })).toEqual(numbers.filter((n) => n % 2 === 0).map(String));
    expect(store.run('zrange', { key: `zset:${size}` })).toEqual([0, size - 1].map((n) => [`m${n}`, n]));
  }
});

test('a log of version 1 is marked with the present version before it takes a write', async () => {
  const { open, path } = machine();
  copyFileSync(fixture('format-1/keys.aof'), path('aof'));
  const first = await open({ persistence: 'AOF' });
  expect(decodeHeader(readFileSync(path('aof')).subarray(0, FILE_HEADER_BYTES)).version).toBe(FORMAT_VERSION);
  first.store.run('lrem', { key: 'list', value: 'b' });
  expect((await open({ persistence: 'AOF' })).store.run('lrange', { key: 'list' })).toEqual(['a', 'c']);
});

test.each(['WARM_RESTART', 'SNAPSHOT', 'AOF'] as const)('%s keeps a value of any bytes', async (persistence) => {
  const { open } = machine();
  const first = await open({ persistence });
  first.store.execute('set', { key: 'k', value: EVERY_BYTE }, INTERNAL_CALLER);
  await first.close();
  expect((await open({ persistence })).store.execute('get', { key: 'k' }, INTERNAL_CALLER)).toEqual(EVERY_BYTE);
});
