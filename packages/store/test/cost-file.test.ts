import { copyFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { type CheckedCommand, INTERNAL_CALLER } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { CostFile, removeStrayCostFiles } from '../src/persistence/cost-file';
import { BackendCosts } from '../src/valkey/insight/backend-costs';
import { machine } from './support/embedded';

const FIXTURE = new URL('../../../test/fixtures/costs-1/keys.costs', import.meta.url);

function node() {
  const { runtime, logged, path, ...rest } = machine();
  const note = (message: string) => void logged.push(message);
  async function start() {
    const costs = new BackendCosts('0123456789', runtime, () => undefined);
    const file = new CostFile({ runtime, log: { warn: note, error: note }, pathStem: path('').slice(0, -1) }, costs);
    const savedAtMs = await file.load();
    function set(key: string, costMs: number): void {
      const command = { name: 'set', args: { key, value: '', costMs }, caller: INTERNAL_CALLER };
      costs.noteCommand(command as CheckedCommand, true, 0);
    }
    return { costs, file, set, savedAtMs };
  }
  return { ...rest, start, runtime, logged, path: path('costs') };
}

test('a file of format version 1 opens', async () => {
  const { start, path } = node();
  copyFileSync(FIXTURE, path);
  const { costs, savedAtMs } = await start();
  const keys = ['least', 'report:7', '🌊', 'most', 'forgotten', 'stranger'];
  expect(keys.map((key) => costs.costMsOf(key))).toEqual([0.01, 400, 2.5, 1_000_000, null, null]);
  expect(savedAtMs).toBe(Date.UTC(2030, 0, 1, 0, 1));
  const timesMs = costs.record
    ?.pageFrom(0, { sinceMs: 0, untilMs: Number(savedAtMs) })
    .costs.map(([, , , atMs]) => Math.floor(atMs));
  expect(timesMs).toEqual(Array(5).fill(Date.UTC(2030, 0, 1)));
});

test('a clean stop keeps what was learned and forgotten', async () => {
  const { start, path, extensions, logged } = node();
  const first = await start();
  first.set('kept', 400);
  first.set('deleted', 30);
  await first.file.close();
  const second = await start();
  expect(second.costs.costMsOf('deleted')).toBe(30);
  second.costs.noteUse('REMOVE', 'deleted');
  await second.file.close();
  const { costs } = await start();
  expect([costs.costMsOf('kept'), costs.costMsOf('deleted'), extensions(), logged]).toEqual([400, null, ['costs'], []]);
  if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('a kill keeps those of over a minute ago', async () => {
  const { start, path, runtime, until } = node();
  const { set, file } = await start();
  set('old', 400);
  runtime.advance(60_000);
  file.tick();
  await until(() => existsSync(path));
  expect((await start()).costs.costMsOf('old')).toBe(400);
  await file.close();
});

test('a namespace with no costs, and a deleted one, leave no file', async () => {
  const { start, path, extensions, runtime, logged } = node();
  await (await start()).file.close();
  expect(extensions()).toEqual([]);
  copyFileSync(FIXTURE, path);
  const { set, file } = await start();
  set('key', 400);
  runtime.advance(60_000);
  file.tick();
  await file.destroy();
  await file.close();
  expect([extensions(), logged]).toEqual([[], []]);
});

test('drafts, and the files of namespaces that have gone, are removed', async () => {
  const { path, extensions } = machine();
  for (const extension of ['costs', 'costs.draft', 'aof']) writeFileSync(path(extension), '');
  await removeStrayCostFiles(dirname(path('')), [{ id: '0123456789', name: 'test' }], console);
  expect(extensions().sort()).toEqual(['aof', 'costs']);
  await removeStrayCostFiles(dirname(path('')), [{ id: 'another id', name: 'test' }], console);
  expect(extensions()).toEqual(['aof']);
});

test.each<[string, (file: Buffer) => Buffer]>([
  ['is empty', () => Buffer.alloc(0)],
  ['is cut short', (file) => file.subarray(0, -1)],
  ['has a wrong checksum', (file) => Buffer.concat([file.subarray(0, -8), Buffer.alloc(4), file.subarray(-4)])],
  ['is of another version', (file) => gzipSync(gunzipSync(file).fill(2, 8, 9))],
  ['unzips to too much', (file) => Buffer.concat(Array(1000).fill(file))],
])('a file that %s is ignored, with a warning', async (_, damage) => {
  const { start, path, logged } = node();
  writeFileSync(path, damage(readFileSync(FIXTURE)));
  expect((await start()).costs.record).toBeUndefined();
  expect(logged).toEqual([expect.stringContaining(`Ignored ${path}`)]);
});

test('a save that fails is a warning, and leaves no draft', async () => {
  const { start, path, logged, extensions } = node();
  const { set, file } = await start();
  mkdirSync(path);
  set('key', 400);
  await file.close();
  expect([logged, extensions()]).toEqual([[expect.stringContaining(`Cannot write ${path}`)], ['costs']]);
});
