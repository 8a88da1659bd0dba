import { readFileSync, renameSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { TestServer } from '../support/server';
import { type DataDirectory, dataDirectory } from './support/data-directory';
import { clientOf, createNamespace } from './support/namespace-client';

const VERSION_OFFSET = 8;

/** A log with a rewritten part and two later writes. */
async function writeLog(directory: DataDirectory, server: TestServer) {
  const client = await createNamespace(server, 'whole', { persistence: 'AOF' });
  const file = directory.fileOf('whole', 'aof');
  await client.write('set', { key: 'first', value: '1' });
  await client.write('save');
  const sealedBytes = statSync(file).size;
  await client.write('set', { key: 'second', value: '2' });
  const beforeLastBytes = statSync(file).size;
  await client.write('set', { key: 'last', value: '3' });
  return { log: readFileSync(file), sealedBytes, beforeLastBytes };
}

/** Stops the server, and leaves one namespace for each of the logs. */
async function plantLogs(directory: DataDirectory, server: TestServer, logs: Buffer[]) {
  const names = logs.map((_, n) => `log${n}`);
  for (const name of names) await createNamespace(server, name, { persistence: 'AOF', fsync: 'NO' });
  await server.stop();
  return names.map((name, n) => {
    const file = directory.fileOf(name, 'aof');
    writeFileSync(file, logs[n]);
    return { name, file };
  });
}

const valuesIn = (server: TestServer, name: string) =>
  clientOf(server, name).read('getMany', { keys: ['first', 'second', 'last'] });

const flipped = (bytes: Buffer, position: number) =>
  Buffer.from(bytes.map((byte, at) => (at === position ? byte ^ 0xff : byte)));

async function refusalOf(server: TestServer, document: string): Promise<string> {
  const { errors } = await server.send(document);
  expect(errors).toMatchObject([{ extensions: { code: 'STORAGE_FAILED' } }]);
  return errors?.[0].message ?? '';
}

test('a log cut at every byte of its last record opens without it, warns, and takes writes', async () => {
  const directory = dataDirectory();
  const first = await directory.start();
  const { log, beforeLastBytes } = await writeLog(directory, first);
  const cuts = Array.from({ length: log.length - beforeLastBytes - 1 }, (_, n) => beforeLastBytes + n + 1);
  expect(cuts.length).toBeGreaterThan(30);
  const planted = await plantLogs(
    directory,
    first,
    cuts.map((length) => log.subarray(0, length)),
  );

  const second = await directory.start();
  for (const { name } of planted) {
    expect(await valuesIn(second, name)).toEqual(['1', '2', null]);
    // Shorter than the torn record, so a rest of that would show behind it.
    await clientOf(second, name).write('del', { keys: ['first'] });
  }
  const third = await directory.restart(second, 'SIGKILL');
  for (const [n, { name, file }] of planted.entries()) {
    expect(second.stderr()).toContain(`Dropped a torn last record of ${n + 1} bytes from ${file}`);
    expect(await valuesIn(third, name)).toEqual([null, '2', null]);
  }
  await third.stop();
  expect(third.stderr()).not.toContain('torn');
});

test('any flipped byte makes its namespace unavailable and leaves the file untouched, while others serve', async () => {
  const directory = dataDirectory();
  const first = await directory.start();
  const { log } = await writeLog(directory, first);
  const planted = await plantLogs(
    directory,
    first,
    Array.from(log, (_, position) => flipped(log, position)),
  );
  const before = directory.checksums();

  const server = await directory.start();
  for (const { name, file } of planted) {
    const write = clientOf(server, name).call('set', { key: 'k', value: 'v' });
    expect(await refusalOf(server, `mutation { ${write} }`)).toContain(`${file} cannot be loaded`);
  }
  for (const document of [
    '{ get(namespace: "log0", key: "first") }',
    'mutation { save(namespace: "log0") }',
    'mutation { flushNamespace(name: "log0") }',
    'mutation { configureNamespace(name: "log0", config: { persistence: NONE }) { name } }',
  ]) {
    expect(await refusalOf(server, document)).toContain('put a backup in its place');
  }
  expect(await valuesIn(server, 'whole')).toEqual(['1', '2', '3']);
  expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
  expect(await server.stop()).toBe(0);
  expect(directory.checksums()).toMatchObject(before);
});

test('each way out of damage works', async () => {
  const directory = dataDirectory();
  const first = await directory.start();
  const { log, sealedBytes } = await writeLog(directory, first);
  const damagedLog = flipped(log, sealedBytes + 1);
  const [restored, cut, moved, deleted] = await plantLogs(directory, first, Array(4).fill(damagedLog));

  const second = await directory.start();
  const refusal = await refusalOf(second, `{ get(namespace: "${cut.name}", key: "first") }`);
  await clientOf(second, deleted.name).write('deleteNamespace');
  await second.stop();
  writeFileSync(restored.file, log);
  truncateSync(cut.file, Number(/cut it to (\d+) bytes/.exec(refusal)?.[1]));
  renameSync(moved.file, `${directory.path}/moved-away`);

  const third = await directory.start();
  expect(await valuesIn(third, restored.name)).toEqual(['1', '2', '3']);
  expect(await valuesIn(third, cut.name)).toEqual(['1', null, null]);
  expect(await clientOf(third, moved.name).write('incr', { key: 'first' })).toBe(1);
  expect(directory.extensionsOf(deleted.name)).toEqual([]);
});

test('a file of any mode that is damaged, or from a newer version, is refused by name and kept', async () => {
  const directory = dataDirectory();
  const first = await directory.start();
  const faults = [
    { name: 'flipped', spoil: (bytes: Buffer) => flipped(bytes, bytes.length - 1), reason: 'it is damaged from byte' },
    {
      name: 'newer',
      spoil: (bytes: Buffer) => bytes.fill(99, VERSION_OFFSET, VERSION_OFFSET + 1),
      reason: 'it has format version 99, from a newer ebbcache',
    },
  ];
  const cases = Object.entries({ WARM_RESTART: 'warm', SNAPSHOT: 'snapshot', AOF: 'aof' }).flatMap(
    ([persistence, extension]) =>
      faults.map((fault) => ({ ...fault, name: `${fault.name}-${extension}`, persistence, extension })),
  );
  for (const { name, persistence } of cases) {
    await (await createNamespace(first, name, { persistence })).write('set', { key: 'k', value: 'v' });
  }
  await first.stop();
  for (const { name, extension, spoil } of cases) {
    const file = directory.fileOf(name, extension);
    writeFileSync(file, spoil(readFileSync(file)));
  }
  const before = directory.checksums();

  const server = await directory.start();
  for (const { name, extension, reason } of cases) {
    expect(await refusalOf(server, `{ get(namespace: "${name}", key: "k") }`)).toContain(
      `${directory.fileOf(name, extension)} cannot be loaded: ${reason}`,
    );
  }
  expect(await server.stop()).toBe(0);
  expect(directory.checksums()).toEqual(before);
});
