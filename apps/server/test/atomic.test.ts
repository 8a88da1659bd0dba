import { expect, test } from 'vitest';
import { codesOf } from '../../../test/support/http';
import { connectClient } from '../../../test/support/websocket';
import { asAdmin } from './access/support';
import { serveInProcess } from './support/in-process';

const fields = (count: number, field: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => `f${n}: ${field(n)}`).join(' ');
/** It passes the year 9999 only when counted from now. */
const TOO_LONG_MS = Date.UTC(9990, 0);
const FIRST = 'first: set(key: "mine:first", value: "1")';

test('reads see the writes before them, and a field that fails undoes no other', async () => {
  const server = await serveInProcess();
  const query = `mutation @atomic {
    __typename
    zincrby(key: "board", member: "ada", by: 25)
    wrong: incr(key: "board")
    skipped: del(keys: "board") @skip(if: true)
    ...Rank
  }
  fragment Rank on Mutation { zrank(key: "board", member: "ada") zrange(key: "board") { member } }`;
  const answer = await server.send(query);
  expect(JSON.stringify(answer.data)).toBe(
    '{"__typename":"Mutation","zincrby":25,"wrong":null,"zrank":0,"zrange":[{"member":"ada"}]}',
  );
  expect(answer.errors).toMatchObject([{ path: ['wrong'], extensions: { code: 'WRONG_TYPE' } }]);
  expect((await connectClient(server).send(query)).data.zincrby).toBe(50);
});

test.each([
  ['a bad argument', 'set(key: "k", value: "", ttl: 0)', 'BAD_USER_INPUT', 'ttl must be above 0'],
  ['a bad entry', 'setMany(entries: [{ key: "k", value: "", ttl: 0 }])', 'BAD_USER_INPUT', 'ttl must be above 0'],
  ['a late expiry', `set(key: "k", value: "", ttlMs: ${TOO_LONG_MS})`, 'BAD_USER_INPUT', '9999'],
  ['a late entry', `setMany(entries: [{ key: "k", value: "", ttlMs: ${TOO_LONG_MS} }])`, 'BAD_USER_INPUT', '9999'],
  ['a late container', `sadd(key: "k", members: "a", ttlMs: ${TOO_LONG_MS})`, 'BAD_USER_INPUT', '9999'],
  ['a late instant', 'expire(key: "k", expiresAt: "9999-12-31T23:59:59-01:00")', 'BAD_USER_INPUT', '9999'],
  ['bad base64', 'set(key: "k", value: "%", encoding: BASE64)', 'BAD_USER_INPUT', 'not base64'],
  ['a second namespace', 'incr(namespace: "other", key: "k")', 'BAD_USER_INPUT', '"default" and "other"'],
  ['a missing namespace', 'incr(namespace: "none", key: "k")', 'NAMESPACE_NOT_FOUND', 'none'],
  ['a waiting claim', 'claim(key: "k", waitMs: 10) { lease }', 'BAD_USER_INPUT', 'waitMs'],
  ['a field that is no command', 'flushNamespace(name: "other")', 'BAD_USER_INPUT', 'only commands on keys'],
  ['too many commands', fields(100, () => 'incr(key: "k")'), 'TOO_LARGE', '100 commands'],
  ['too many items', fields(3, () => `rpush(key: "l", values: [${'"" '.repeat(4000)}])`), 'TOO_LARGE', '10000 items'],
  ['too much text', `set(key: "k", value: "${'v'.repeat(2 ** 20)}")`, 'TOO_LARGE', 'characters'],
])('nothing runs if it has %s', async (_name, rest, code, cause) => {
  const server = await serveInProcess();
  await server.namespaces.create('other', {});
  const answer = await server.send(`mutation @atomic { ${FIRST} ${rest} }`);
  expect([answer.data, codesOf(answer)]).toEqual([undefined, [code]]);
  expect(answer.errors?.[0].message).toMatch(/^Nothing ran, because of the field/);
  expect(answer.errors?.[0].message).toContain(cause);
  expect((await server.send('{ stats { keys } }')).data.stats.keys).toBe(0);
});

test.each([
  'lpush(key: "k", values: [$text])',
  'rpush(key: "k", values: [$text])',
  'sadd(key: "k", members: [$text])',
  'hset(key: "k", fields: [{ field: "", value: $text }])',
  'hincrby(key: "k", field: $text, by: 1)',
  'zadd(key: "k", members: [{ member: $text, score: 1 }])',
  'zincrby(key: "k", member: $text, by: 1)',
])('nothing runs if %s brings more than maxEntrySize', async (field) => {
  const server = await serveInProcess();
  await server.namespaces.create('small', { maxEntrySize: 1024 });
  const writes = `incr(key: "n") ${field}`.replaceAll('(', '(namespace: "small", ');
  const send = (text: string) => server.send(`mutation @atomic { ${writes.replace('$text', `"${text}"`)} }`);
  const refused = await send('é'.repeat(513));
  expect([refused.data, codesOf(refused)]).toEqual([undefined, ['TOO_LARGE']]);
  const taken = await send('é'.repeat(511));
  expect([taken.data.incr, taken.errors]).toEqual([1, undefined]);
});

test("nothing runs if a key is outside a token's prefix, or the whole is over its rate limit", async () => {
  const server = await serveInProcess();
  const browser = await asAdmin(server).withToken([{ prefix: 'mine:', access: 'WRITE' }]);
  const many = `del(keys: [${'"mine:k" '.repeat(1000)}])`;
  expect(codesOf(await browser.send(`mutation @atomic { ${FIRST} get(key: "theirs") }`))).toEqual(['FORBIDDEN']);
  await browser.send(`mutation { ${many} }`);
  expect(codesOf(await browser.send(`mutation @atomic { ${FIRST} ${many} }`))).toEqual(['RATE_LIMITED']);
  expect((await browser.send('{ get(key: "mine:first") }')).data).toEqual({ get: null });
});

test('no other command comes between the fields, though the request takes many slices', async () => {
  const server = await serveInProcess();
  // Each look at the clock uses up a slice.
  let monotonicMs = 0;
  server.runtime.monotonicMs = () => (monotonicMs += 3);
  const isUnbroken = async (directive: string) => {
    const query = `mutation ${directive} { ${fields(100, () => 'incr(key: "n")')} }`;
    const answers = await Promise.all(Array.from({ length: 8 }, () => server.send(query)));
    return answers.every(({ data }) => data.f99 - data.f0 === 99);
  };
  const beside = async (directive: string) => {
    let isDone = false;
    const unbroken = isUnbroken(directive).finally(() => {
      isDone = true;
    });
    while (!isDone) await server.send('mutation { incr(key: "n") }');
    return unbroken;
  };
  expect([await beside(''), await beside('@atomic')]).toEqual([false, true]);
});

test('a query may be atomic too', async () => {
  const server = await serveInProcess();
  server.store.set('a', '1');
  const { data } = await server.send('query @atomic { get(key: "a") entry(key: "b") { id value } }');
  expect(data).toEqual({ get: '1', entry: { id: 'default:b', value: null } });
});
