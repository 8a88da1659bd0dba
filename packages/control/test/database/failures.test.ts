import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Sqlite from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { launch, printed } from '../../../../test/support/process';
import { EMBEDDED, MIGRATIONS_DIR, open, scratch, WORKER_FILE } from './support';

const HOLD_OPEN = fileURLToPath(new URL('hold-open.ts', import.meta.url));
const PAGE_BYTES = 4096;
const SYNCHRONOUS_FULL = 2;

const inUse = (dataDir: string) => new Error(`The data directory ${dataDir} is in use by another ebbcache process`);

test('a second process is refused, and killing the first frees the directory and loses no write', async () => {
  const dataDir = scratch();
  const holder = launch(process.execPath, ['--import', 'tsx', HOLD_OPEN, dataDir, MIGRATIONS_DIR, WORKER_FILE]);
  onTestFinished(() => void holder.child.kill('SIGKILL'));
  await printed(holder, /written/);
  await expect(open(dataDir)).rejects.toThrow(inUse(dataDir));

  holder.child.kill('SIGKILL');
  await holder.exited;
  expect(await (await open(dataDir)).listNamespaces()).toEqual([
    { ...EMBEDDED, id: '1', name: 'held', settings: { hz: 10 } },
  ]);
});

test('a second open in the same process is refused, and leaves the lock in place', async () => {
  const dataDir = scratch();
  await open(dataDir);
  await expect(open(dataDir)).rejects.toThrow(inUse(dataDir));

  const other = launch(process.execPath, ['--import', 'tsx', HOLD_OPEN, dataDir, MIGRATIONS_DIR, WORKER_FILE]);
  onTestFinished(() => void other.child.kill('SIGKILL'));
  await expect(printed(other, /written/)).rejects.toThrow(inUse(dataDir).message);
});

test('libsql syncs every commit on a fresh connection, which durability relies on', async () => {
  const dataDir = scratch();
  await open(dataDir);
  const connection = new Sqlite(join(dataDir, 'ebbcache.db'));
  onTestFinished(() => void connection.close());

  expect(connection.prepare('PRAGMA journal_mode').pluck().all()).toEqual(['wal']);
  expect(connection.prepare('PRAGMA synchronous').pluck().all()).toEqual([SYNCHRONOUS_FULL]);
});

test('a file that is no database is named and left alone, and the directory is free again', async () => {
  const dataDir = scratch();
  const file = join(dataDir, 'ebbcache.db');
  const text = 'not a database\n'.repeat(100);
  writeFileSync(file, text);

  const message = `Cannot open the database ${file}: file is not a database`;
  await expect(open(dataDir)).rejects.toHaveProperty('message', message);
  await expect(open(dataDir)).rejects.toHaveProperty('message', message);
  expect(readFileSync(file, 'utf8')).toBe(text);
});

test('damage past the header is found at start', async () => {
  const dataDir = scratch();
  const file = join(dataDir, 'ebbcache.db');
  await (await open(dataDir)).close();
  writeFileSync(file, readFileSync(file).fill(0xff, 3 * PAGE_BYTES));

  const message = `Cannot open the database ${file}: database disk image is malformed`;
  await expect(open(dataDir)).rejects.toHaveProperty('message', message);
});

test.each(['ebbcache.db', 'lock'])('a directory in the place of %s is named', async (name) => {
  const dataDir = scratch();
  mkdirSync(join(dataDir, name));
  await expect(open(dataDir)).rejects.toThrow(`${join(dataDir, name)}: it is not a regular file`);
});

test('a data directory that cannot be written to is named', async () => {
  const dataDir = join(scratch(), 'missing');
  await expect(open(dataDir)).rejects.toThrow(`Cannot lock ${join(dataDir, 'lock')}: ENOENT`);
});

test('a worker that cannot start rejects the open', async () => {
  const workerFile = join(scratch(), 'missing.js');
  await expect(open(scratch(), { workerFile })).rejects.toThrow(
    /^The worker of .*ebbcache\.db stopped: .*missing\.js.*$/,
  );
});

test('a worker that dies rejects pending and later calls', async () => {
  const workerFile = join(scratch(), 'mortal.mjs');
  writeFileSync(
    workerFile,
    `import { parentPort } from 'node:worker_threads';
     await import(${JSON.stringify(WORKER_FILE)});
     parentPort.on('message', (message) => JSON.stringify(message).includes('listNamespaces') && process.exit(3));`,
  );
  const database = await open(scratch(), { workerFile });

  await expect(database.listNamespaces()).rejects.toThrow('ebbcache.db stopped: exit code 3');
  await expect(database.isFirstStart()).rejects.toThrow('ebbcache.db stopped: exit code 3');
});
