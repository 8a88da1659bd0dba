import { type ContentPage, INTERNAL_CALLER, PEEK_BYTES, runToEnd } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { refusalOf, setUp } from './support/harness';

function holding(value: Buffer) {
  const { engine } = setUp();
  engine.execute('set', { key: 'k', value }, INTERNAL_CALLER);
  return engine;
}

test('only bytes that are UTF-8 come back as a string', () => {
  const read = (value: Buffer) => holding(value).execute('get', { key: 'k' }, INTERNAL_CALLER);
  expect(read(Buffer.from('\uFEFFa\uFFFD'))).toBe('\uFEFFa\uFFFD');
  expect(read(Buffer.of(0x61, 0xff))).toEqual(Buffer.of(0x61, 0xff));
});

test('bytes are compared as they are, and not as they would decode', () => {
  const engine = holding(Buffer.of(0xff));
  const delIf = (value: Buffer | string) => engine.execute('delIf', { key: 'k', value }, INTERNAL_CALLER);
  expect([delIf('\uFFFD'), delIf(Buffer.of(0xfe)), delIf(Buffer.of(0xff))]).toEqual([false, false, true]);
});

test('getdel and getex change nothing if the value cannot be given as text', () => {
  const engine = holding(Buffer.of(0xff));
  expect(refusalOf(() => engine.run('getdel', { key: 'k' })).code).toBe('WRONG_TYPE');
  expect(refusalOf(() => engine.run('getex', { key: 'k', ttl: 5 })).code).toBe('WRONG_TYPE');
  expect(engine.ttl('k')).toBe(-1);
});

test.each(['UTF8', 'BASE64'] as const)('the pages of a peek as %s hold each byte once', (encoding) => {
  const value = Buffer.concat([Buffer.alloc(PEEK_BYTES * 2 + 1, 0x80), Buffer.from('😀'.repeat(PEEK_BYTES / 2))]);
  const engine = holding(value);
  const pages: Buffer[] = [];
  for (let page: ContentPage | undefined; page?.hasMore !== false; ) {
    const args = { key: 'k', first: 1, after: page?.cursor, encoding };
    page = runToEnd(engine.execute('peek', args, INTERNAL_CALLER)) as ContentPage;
    expect(pages.push(Buffer.from(page.value ?? ''))).toBeLessThan(6);
  }
  expect(Buffer.concat(pages).equals(value)).toBe(true);
});
