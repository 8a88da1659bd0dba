import { expect, test } from 'vitest';
import { codesOf } from '../../../test/support/http';
import { asAdmin } from './access/support';
import { serveInProcess } from './support/in-process';

const MIB = 1024 * 1024;
const times = (count: number, item: (index: number) => string) => Array.from({ length: count }, (_, n) => item(n));

test("setMany's errors count toward the response, so that aliases cannot multiply them without end", async () => {
  const server = await serveInProcess();
  const entries = Array(10_000).fill({ key: 'a', value: '', ttl: 0 });
  const fields = times(7, (n) => `${'f'.repeat(990)}${n}: setMany(entries: $entries)`).join(' ');
  const last = 'last: setMany(entries: [{ key: "c", value: "" }])';
  const { data, errors } = await server.send(`mutation ($entries: [EntryInput!]!) { ${fields} ${last} }`, { entries });
  expect(Object.values(data).map((outcomes) => outcomes !== null)).toEqual([
    ...Array(5).fill(true),
    false,
    false,
    false,
  ]);
  expect(codesOf({ errors })?.slice(50_000)).toEqual(['TOO_LARGE', 'TOO_LARGE', 'TOO_LARGE']);
  expect(server.store.get('c')).toBeNull();
});

test.each([
  ['three bytes a character', '語'.repeat(MIB / 2), 42],
  ['escapes', '\0'.repeat(MIB), 10],
])('no item of %s is popped that the reply cannot carry', async (_name, item, fitting) => {
  const server = await serveInProcess();
  await server.send('mutation { configureNamespace(name: "default", config: { maxEntrySize: "100mb" }) { id } }');
  await server.store.push('list', 'right', Array(50).fill(item));
  const answer = await server.send(
    `mutation { ${times(50, (n) => `p${n}: lpop(key: "list")`).join(' ')} incr(key: "n") }`,
  );
  const popped = Object.values(answer.data).filter((value) => value === item);
  expect([popped.length, server.store.countMembers('list', 'LIST')]).toEqual([fitting, 50 - fitting]);
  expect([answer.data.incr, new Set(codesOf(answer))]).toEqual([1, new Set(['TOO_LARGE'])]);
});

test('the field that passes the limit fails whole, and the rest of the answer stands', async () => {
  const server = await serveInProcess();
  server.store.putMembers(
    'hash',
    'HASH',
    times(1000, String).map((name) => [name, 'v'.repeat(100)]),
  );
  const aliases = times(1000, (n) => `v${n}: value`).join(' ');
  const answer = await server.send(`{ hlen(key: "hash") hgetall(key: "hash") { ${aliases} } exists(key: "hash") }`);
  expect([answer.data, codesOf(answer)]).toEqual([{ hlen: 1000, hgetall: null, exists: true }, ['TOO_LARGE']]);
});

test('what a token reads and writes counts in its rate limit by size, as a debt', async () => {
  const server = await serveInProcess();
  server.store.set('big', 'v'.repeat(8 * MIB));
  const token = () => asAdmin(server).withToken([{ access: 'WRITE' }]);
  const [reader, writer] = [await token(), await token()];
  const read = async () => codesOf(await reader.send('{ get(key: "big") }'));
  // 8 MiB count as 512 keys, of a burst of 2,000.
  expect([await read(), await read(), await read(), await read(), await read()]).toEqual([
    ...Array(4).fill(undefined),
    ['RATE_LIMITED'],
  ]);
  const pushes = times(21, (n) => `p${n}: rpush(key: "list", values: $values)`).join(' ');
  const answer = await writer.send(`mutation ($values: [String!]!) { ${pushes} }`, { values: Array(10_000).fill('') });
  // 10,000 members count as 100 keys.
  expect([answer.data.p19, codesOf(answer)]).toEqual([200_000, ['RATE_LIMITED']]);
});

test('a variable that is used many times cannot make a command larger than a request', async () => {
  const server = await serveInProcess();
  const push = (count: number) =>
    server.send(`mutation ($v: String!) { rpush(key: "list", values: [${'$v '.repeat(count)}]) }`, {
      v: 'v'.repeat(MIB),
    });
  expect((await push(2)).data).toEqual({ rpush: 2 });
  expect((await push(5000)).errors).toMatchObject([{ message: expect.stringContaining('variables filled in') }]);
});
