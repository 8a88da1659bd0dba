import { expect, test } from 'vitest';
import { Documents } from '../src';

const MIB = 1024 * 1024;

/** What one request does. True if it found the operation compiled. */
function request(documents: Documents, query: string): boolean {
  if (documents.compiled(query, undefined)) return true;
  documents.prepare(query);
  return false;
}

const thrice = (documents: Documents, query: string) => [1, 2, 3].map(() => request(documents, query));

test('a document is compiled only once it repeats, and only if it is small and valid', () => {
  const documents = new Documents();
  const fields = (count: number) =>
    `{ ${Array.from({ length: count }, (_, i) => `f${i}: get(key: "__k")`).join(' ')} }`;
  expect(thrice(documents, fields(64))).toEqual([false, false, true]);
  expect(thrice(documents, fields(65))).toEqual([false, false, false]);
  expect(thrice(documents, '{ got }')).toEqual([false, false, false]);
});

test('clients that inline values fill the cache no further than its bound, and a busy document stays', () => {
  const documents = new Documents();
  const busy = 'query ($key: String!) { get(key: $key) }';
  thrice(documents, busy);
  for (let i = 0; i < 1000; i++) {
    request(documents, `mutation { set(key: "${i}", value: "${'x'.repeat(10_000)}") }`);
    expect(request(documents, busy)).toBe(true);
  }
  expect(documents.estimatedBytes).toBeGreaterThan(31 * MIB);
  expect(documents.estimatedBytes).toBeLessThanOrEqual(32 * MIB);
});

test('long and invalid documents are not kept, and compiled forms count', () => {
  const documents = new Documents();
  thrice(documents, `{ get(key: "${'x'.repeat(20_000)}") }`);
  thrice(documents, '{ got }');
  expect(documents.estimatedBytes).toBe(0);
  request(documents, '{ get(key: "k") }');
  const parsedBytes = documents.estimatedBytes;
  thrice(documents, '{ get(key: "k") }');
  expect(documents.estimatedBytes).toBeGreaterThan(parsedBytes);
});

test('errors are located, except in a document so long that locating them would stall the server', () => {
  const locations = (length: number) => new Documents().prepare('{ got }'.padEnd(length)).errors[0].locations;
  expect(locations(100_000)).toEqual([{ line: 1, column: 3 }]);
  expect(locations(100_001)).toBeUndefined();
});
