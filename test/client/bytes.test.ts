import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { clientOf, outcomesOf, useServer } from './support/clients';

const server = useServer();
const BYTES = new Uint8Array([0xff, 0, 0xfe]);
const utf8 = (text: string) => new TextEncoder().encode(text);

test('every way to read a value has a form for bytes', async () => {
  const cache = clientOf(server());
  const [, justWritten] = await Promise.all([cache.set('k', BYTES), cache.getBytes('k')]);
  expect(justWritten).toEqual(BYTES);
  expect(await cache.getManyBytes(['k', 'none'])).toEqual([BYTES, null]);
  expect(await cache.entryBytes('k')).toEqual({ key: 'k', value: BYTES, expiresAt: null });
  expect(await cache.peekBytes('k')).toMatchObject({ length: 3, value: BYTES });
  expect(await cache.claimBytes('k')).toEqual({ value: BYTES, lease: null });
  expect(await cache.getexBytes('k', { ttl: 600 })).toEqual(BYTES);
  expect(await cache.getdelBytes('k')).toEqual(BYTES);
  expect([await cache.getBytes('k'), await cache.peekBytes('k')]).toEqual([null, null]);
});

test('a view, an empty array and text among bytes are each stored as they are', async () => {
  const cache = clientOf(server());
  const values = [Buffer.from([1, 0xff, 0, 0xfe, 2]).subarray(1, 4), new Uint8Array(), 'é😀'];
  await cache.setMany(values.map((value, index) => ({ key: `k${index}`, value })));
  expect(await cache.getManyBytes(['k0', 'k1', 'k2'])).toEqual([BYTES, new Uint8Array(), utf8('é😀')]);
});

test('conditions compare bytes and text alike', async () => {
  const cache = clientOf(server());
  const calls = [
    cache.set('k', 'é'),
    cache.set('k', BYTES, { ifValue: 'é' }),
    cache.expire('k', { ttl: 600, ifValue: BYTES }),
    cache.set('k', 'text', { ifValue: BYTES }),
    cache.delIf('k', BYTES),
    cache.delIf('k', utf8('text')),
  ];
  expect(await outcomesOf(calls)).toEqual([true, true, true, true, false, true]);
});

test('8 MiB comes back the same', async () => {
  const cache = clientOf(server());
  const bytes = randomBytes(8 * 1024 * 1024);
  await cache.set('big', bytes);
  expect(bytes.equals((await cache.getBytes('big')) as Uint8Array)).toBe(true);
});

test('bytes where they do not belong fail that call alone, with the cause', async () => {
  const cache = clientOf(server());
  await cache.setMany([
    { key: 'bytes', value: BYTES },
    { key: 'text', value: 'a' },
  ]);
  expect(await outcomesOf([cache.get('bytes'), cache.get('text')])).toEqual(['WRONG_TYPE', 'a']);
  await expect(cache.getdel('bytes')).rejects.toThrow('getBytes');
  // @ts-expect-error: members are text.
  await expect(cache.sadd('set', [Buffer.from(BYTES)])).rejects.toThrow("only a string's value may be bytes");
  // @ts-expect-error: a buffer is not a Uint8Array.
  await expect(cache.set('k', BYTES.buffer)).rejects.toThrow('Uint8Array');
  await expect(cache.set('k', '\ud800', { ifValue: BYTES })).rejects.toThrow('lone surrogate');
});
