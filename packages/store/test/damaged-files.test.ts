import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FILE_HEADER_BYTES } from '../src/persistence/format';
import { machine } from './support/embedded';

const AOF = { persistence: 'AOF' } as const;

/** A log with a rewritten part and two later writes. */
async function withLog() {
  const place = machine();
  const { store, close } = await place.open(AOF);
  store.set('first', '1');
  await place.settled(store.save());
  const sealedBytes = statSync(place.path('aof')).size;
  store.set('second', '2');
  const beforeLastBytes = statSync(place.path('aof')).size;
  store.putMembers('last', 'SET', [['m', '']]);
  await close();
  return { ...place, sealedBytes, beforeLastBytes, log: readFileSync(place.path('aof')) };
}

const flipped = (bytes: Buffer, position: number) =>
  Buffer.from(bytes.map((byte, at) => (at === position ? byte ^ 0x10 : byte)));

test('a log cut at any byte of its last record opens without it, and takes writes', async () => {
  const { open, path, log, beforeLastBytes, logged } = await withLog();
  for (let length = beforeLastBytes + 1; length < log.length; length++) {
    writeFileSync(path('aof'), log.subarray(0, length));
    const { store } = await open(AOF);
    expect([store.getMany(['first', 'second']), store.exists('last')]).toEqual([['1', '2'], false]);
    expect(logged.splice(0)).toEqual([
      expect.stringContaining(`torn last record of ${length - beforeLastBytes} bytes`),
    ]);
    store.set('a', '');
    expect([(await open(AOF)).store.get('a'), logged]).toEqual(['', []]);
  }
});

test('zeros at the end of a log count as a torn record', async () => {
  const { open, path } = await withLog();
  appendFileSync(path('aof'), Buffer.alloc(4096));
  expect((await open(AOF)).store.stats().keys).toBe(3);
});

test.each([
  ['header', 506],
  ['payload', 400],
])('zeros from a sector that starts in the %s of a record count as torn', async (_where, intactBytes) => {
  const { open, path, logged } = machine();
  const first = await open(AOF);
  first.store.set('kept', '');
  const emptyRecordBytes = statSync(path('aof')).size - FILE_HEADER_BYTES;
  first.store.set('kept', 'v'.repeat(intactBytes - FILE_HEADER_BYTES - 2 * emptyRecordBytes));
  first.store.set('torn', 'v'.repeat(1000));
  first.store.set('unwritten', 'v');
  await first.close();
  const log = readFileSync(path('aof'));

  writeFileSync(path('aof'), Buffer.from(log).fill(0, 512, log.length - 1));
  const damaged = await open(AOF);
  expect(() => damaged.store.stats()).toThrow(`damaged from byte ${intactBytes}`);

  writeFileSync(path('aof'), log.fill(0, 512));
  expect((await open(AOF)).store.stats().keys).toBe(1);
  expect(logged.at(-1)).toContain(`torn last record of ${log.length - intactBytes} bytes`);
});

test('a flipped bit in any byte makes the namespace unavailable, and leaves the file alone', async () => {
  const { open, path, log } = await withLog();
  for (let position = 0; position < log.length; position++) {
    writeFileSync(path('aof'), flipped(log, position));
    const { store, close, configure } = await open(AOF);
    const refusal = expect.objectContaining({ code: 'STORAGE_FAILED', message: expect.stringContaining(path('aof')) });
    expect(() => store.get('first')).toThrow(refusal);
    expect(() => store.set('k', 'v')).toThrow(refusal);
    for (const change of [store.flush(), store.save(), configure({ persistence: 'NONE' })].map((task) =>
      task.catch((error) => error),
    )) {
      expect(await change).toEqual(refusal);
    }
    await close();
    expect(readFileSync(path('aof')).equals(flipped(log, position))).toBe(true);
  }
});

test('the way out that the refusal names works', async () => {
  const { open, path, log, sealedBytes, logged } = await withLog();
  writeFileSync(path('aof'), flipped(log, sealedBytes + 1));
  await open(AOF);
  writeFileSync(path('aof'), log.subarray(0, Number(/cut it to (\d+) bytes/.exec(logged[0])?.[1])));
  expect((await open(AOF)).store.getMany(['first', 'second'])).toEqual(['1', null]);
});

test.each([
  ['WARM_RESTART', 'warm'],
  ['SNAPSHOT', 'snapshot'],
] as const)('under %s a file cut at any byte is refused and kept', async (persistence, extension) => {
  const { open, path } = machine();
  const first = await open({ persistence });
  first.store.set('k', 'v');
  await first.close();
  const whole = readFileSync(path(extension));
  for (let length = 0; length < whole.length; length++) {
    writeFileSync(path(extension), whole.subarray(0, length));
    const { store, close } = await open({ persistence });
    expect(() => store.stats()).toThrow('cannot be loaded');
    await close();
    expect(statSync(path(extension)).size).toBe(length);
  }
});

test('a file from a newer version is refused by name', async () => {
  const { open, path, log } = await withLog();
  log.writeUInt32LE(7, 8);
  writeFileSync(path('aof'), log);
  const { store } = await open(AOF);
  expect(() => store.get('first')).toThrow(/\.aof cannot be loaded: it has format version 7, from a newer ebbcache/);
});

test('a damaged recency file costs only a warning', async () => {
  const { open, path, logged } = await withLog();
  writeFileSync(path('recency'), 'nonsense');
  expect([(await open(AOF)).store.get('first'), logged]).toEqual(['1', [expect.stringContaining('.recency')]]);
});
