import { isUtf8 } from 'node:buffer';
import { type ContentPage, PEEK_BYTES, type Text } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { runRaw } from './calls';
import { refusal, type SetUp } from './driver';

const key = 'k';
const encoding = 'BASE64';

export function describeBytes(setUp: SetUp): void {
  test.each([3, 5000, 200_000])('stores, compares and gives back %i bytes that are not text', async (length) => {
    const { store } = await setUp();
    const bytes = Buffer.alloc(length, Buffer.from([0xff, 0, 0x80]));
    const [value, other] = [bytes, Buffer.from(bytes).fill(0xfe, 0, 1)].map((some) => some.toString('base64'));
    await store.set(key, value, { encoding });
    const inBase64 = (read: unknown) => (read as Buffer).toString('base64');
    expect(inBase64(await runRaw(store, 'get', { key, encoding }))).toBe(value);
    expect(((await runRaw(store, 'getMany', { keys: [key], encoding })) as Buffer[]).map(inBase64)).toEqual([value]);
    expect(await store.set(key, value, { encoding, ifValue: other })).toBe(false);
    expect(await store.set(key, value, { encoding, ifValue: value })).toBe(true);
    expect(await store.run('delIf', { key, value: other, encoding })).toBe(false);
    expect(await refusal(() => store.run('getex', { key, ttl: 100 }))).toBe('WRONG_TYPE');
    expect([await refusal(() => store.run('getdel', { key })), await store.ttl(key)]).toEqual(['WRONG_TYPE', -1]);
    expect([inBase64(await runRaw(store, 'getdel', { key, encoding })), await store.exists(key)]).toEqual([
      value,
      false,
    ]);
  });

  test('takes as text just what is UTF-8', async () => {
    const { store } = await setUp();
    const samples = `00 7f 80 c1bf c280 c2 c241 dfbf e09fbf e0a080 e0a0 ed9fbf eda080 efbfbd f08fbfbf f0908080 f09080
      f48fbfbf f4908080 f5808080 41c3a90041 41c3a9a9`.split(/\s+/);
    for (const hex of samples) {
      const bytes = Buffer.from(hex, 'hex');
      await store.set(key, bytes.toString('base64'), { encoding });
      const code = await refusal(() => store.run('getdel', { key }));
      expect([hex, code]).toEqual([hex, isUtf8(bytes) ? undefined : 'WRONG_TYPE']);
    }
  });

  test('pages through bytes, whatever they are', async () => {
    const { store } = await setUp();
    const bytes = Buffer.alloc(PEEK_BYTES + 10, 0x80);
    await store.set(key, bytes.toString('base64'), { encoding });
    const first = (await runRaw(store, 'peek', { key, encoding })) as ContentPage;
    const last = (await runRaw(store, 'peek', { key, encoding, after: first.cursor })) as ContentPage;
    expect([(first.value as Text).length, last.value, last.hasMore]).toEqual([PEEK_BYTES, bytes.subarray(-10), false]);
  });
}
