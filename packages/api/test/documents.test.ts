import { expect, test } from 'vitest';
import { Documents } from '../src';
import { CONTEXT, prepare } from './support';

const MIB = 1024 * 1024;

/** What one request does. True if it found the document in the cache. */
function request(documents: Documents, query: string): boolean {
  if (documents.find(query, CONTEXT)) return true;
  prepare(query, documents);
  return false;
}

test('a document is prepared once, and so is the plan of each of its operations', () => {
  const documents = new Documents();
  const query = 'query A { get(key: "k") } mutation B { incr(key: "k") }';
  const planOf = (name: string) => documents.find(query, CONTEXT)?.operation(name)?.rootFields({});
  expect([request(documents, query), request(documents, query)]).toEqual([false, true]);
  expect(planOf('A')).toBe(planOf('A'));
  expect([planOf('A')?.[0].responseName, planOf('B')?.[0].responseName, planOf('C')]).toEqual([
    'get',
    'incr',
    undefined,
  ]);
});

test('clients that inline values fill the cache no further than its bound, and a busy document stays', () => {
  const documents = new Documents();
  const busy = 'query ($key: String!) { get(key: $key) }';
  request(documents, busy);
  for (let i = 0; i < 1000; i++) {
    request(documents, `mutation { set(key: "${i}", value: "${'x'.repeat(10_000)}") }`);
    expect(request(documents, busy)).toBe(true);
  }
  expect(documents.estimatedBytes).toBeGreaterThan(31 * MIB);
  expect(documents.estimatedBytes).toBeLessThanOrEqual(32 * MIB);
});

test('long and invalid documents are not kept, and the fields that fragments expand to count', () => {
  const documents = new Documents();
  request(documents, `{ get(key: "${'x'.repeat(20_000)}") }`);
  request(documents, '{ got }');
  expect(documents.estimatedBytes).toBe(0);
  const fragments = `fragment Few on Entry { id } fragment Many on Entry { ${'id '.repeat(50)} }`;
  const using = (most: string, other: string) =>
    prepare(`{ a: entry(key: "k") { ...${most} ...${most} ...${other} } } ${fragments}`).heapBytes;
  expect(using('Many', 'Few')).toBeGreaterThan(using('Few', 'Many'));
});

test('errors are located, except in a document so long that locating them would stall the server', () => {
  const locations = (length: number) => prepare('{ got }'.padEnd(length)).errors[0].locations;
  expect(locations(100_000)).toEqual([{ line: 1, column: 3 }]);
  expect(locations(100_001)).toBeUndefined();
});
