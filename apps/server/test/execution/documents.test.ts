import { expect, test } from 'vitest';
import { codesOf } from '../../../../test/support/http';
import { startRoutes } from './routes';

type Case = [title: string, query: string, variables?: object];

const AWKWARD = `\\" \\\\ \\u0000 \`\${x}\` $& \\u2028 😀`;

const RUNNING: Case[] = [
  ['a hit and a miss', '{ get(key: "a") miss: get(key: "z") __typename }'],
  [
    'every read',
    '{ getMany(keys: ["a", "z"]) exists(key: "a") ttl(key: "b") pttl(key: "b") entry(key: "b") { id key value expiresAt } }',
  ],
  [
    'metadata',
    '{ inspect(key: "b") { key type bytes expiresAt idleMs frequency } keys(first: 1) { nodes { key } pageInfo { hasNextPage endCursor } } }',
  ],
  [
    'stats and settings',
    '{ stats { at since keys hitRate } namespaces { name config { policy maxmemory } } settingDefinitions { name min choices { value } } }',
  ],
  [
    'field errors among results',
    '{ x: get(namespace: "nope", key: "a") get(key: "a") keys(first: 0) { nodes { key } } }',
  ],
  ['writes after a failed write', 'mutation { incr(key: "a") set(key: "c", value: "3") entry(key: "c") { value } }'],
  [
    'writes after a slow failure',
    'mutation { deleteNamespace(name: "nope") incr(key: "b") createNamespace(name: "x") { name } set(namespace: "x", key: "k", value: "v") }',
  ],
  ['an error with details', 'mutation { configureNamespace(name: "default", config: { samples: 0 }) { name } }'],
  [
    "setMany's errors by index",
    'mutation { setMany(entries: [{ key: "x", value: "1", ttl: 0 }, { key: "y", value: "2" }, { key: "z", value: "3", ttl: 1, ttlMs: 1 }]) }',
  ],
  [
    'big integers',
    'mutation { set(key: "a", value: "", ttlMs: 5000000000) entry(key: "a") { expiresAt } expire(key: "a", ttlMs: 9007199254740991) }',
  ],
  [
    'sizes',
    'mutation { configureNamespace(name: "default", config: { maxmemory: 8589934592, maxEntrySize: "1.5 MiB" }) { config { maxmemory maxEntrySize } } }',
  ],
  [
    'dates',
    'mutation { expire(key: "a", expiresAt: "2031-02-03T04:05:06.789+02:00", when: NX) entry(key: "a") { expiresAt } }',
  ],
  ['awkward text', `mutation { set(key: "${AWKWARD}", value: """ '  b """) entry(key: "${AWKWARD}") { key value } }`],
  ['variables in a list', 'query ($k: String!) { getMany(keys: ["b", $k, $k]) }', { k: 'a' }],
  [
    'variables in objects in a list',
    'mutation ($v: String!, $t: Int, $u: SafeInt) { setMany(entries: [{ key: "x", value: $v, ttl: $t }, { key: "y", value: $v, ttlMs: $u }]) entry(key: "x") { value expiresAt } }',
    { v: 'v', t: 5 },
  ],
  [
    'a variable in a lone object for a list',
    'mutation ($v: String!) { setMany(entries: { key: "x", value: $v }) entry(key: "x") { value } }',
    { v: 'v' },
  ],
  ['a lone value for a list', 'query ($k: [String!]!) { getMany(keys: $k) b: getMany(keys: "b") }', { k: 'a' }],
  ['defaults', 'mutation ($k: String = "n", $by: Int) { incr(key: $k, by: $by) }', {}],
  ['null for an optional argument', 'query ($n: String) { get(namespace: $n, key: "a") }', { n: null }],
  [
    'aliases that JavaScript knows',
    '{ constructor: get(key: "a") toString: get(key: "b") class: entry(key: "a") { length: value } }',
  ],
  ['an alias named then', 'mutation { then: deleteNamespace(name: "nope") }'],
  [
    'fragments',
    '{ ...Root entry(key: "a") { id } } fragment Root on Query { entry(key: "a") { ...E ... on Entry { key } } } fragment E on Entry { value key }',
  ],
  ['a repeated field that fails', '{ get(namespace: "nope", key: "a") get(namespace: "nope", key: "a") }'],
  [
    'writes to containers',
    `mutation { hset(key: "h", fields: [{ field: "__proto__", value: "${AWKWARD}" }, { field: "f", value: "" }]) hdel(key: "h", fields: "f") lpush(key: "l", values: ["a", "b"]) rpush(key: "l", values: ["c", "d"]) ltrim(key: "l", start: 1, stop: -1) lpop(key: "l") rpop(key: "l") sadd(key: "s", members: []) srem(key: "set", members: ["x", "z"]) zadd(key: "z", members: { member: "m", score: 1 }) zrem(key: "zset", members: ["low"]) }`,
  ],
  [
    'reads of containers',
    '{ hget(key: "hash", field: "f") hgetall(key: "hash") { __typename field value } hlen(key: "hash") lrange(key: "list") last: lrange(key: "list", start: -2) llen(key: "list") smembers(key: "set") sismember(key: "set", member: "x") scard(key: "set") zrange(key: "zset", rev: true) { member score } zscore(key: "zset", member: "low") zcard(key: "zset") none: zrange(key: "none") { score } }',
  ],
  [
    'wrong types among results',
    '{ hgetall(key: "a") { field } get(key: "list") smembers(key: "zset") llen(key: "list") getMany(keys: ["a", "set"]) }',
  ],
];

const ON = 'query ($on: Boolean!)';
const AWKWARD_CASES: Case[] = [
  ['@include', `${ON} { get(key: "a") @include(if: $on) b: get(key: "b") @skip(if: $on) }`, { on: false }],
  [
    'a fragment spread twice, skipped once',
    `${ON} { ...F @include(if: $on) ...F } fragment F on Query { get(key: "a") }`,
    { on: false },
  ],
  [
    'a fragment in two places, skipped in one',
    `${ON} { a: entry(key: "a") { ...F @include(if: $on) } b: entry(key: "b") { ...F } } fragment F on Entry { value }`,
    { on: false },
  ],
  [
    'merged fields, one skipped',
    `${ON} { entry(key: "a") @include(if: $on) { ... { id } } entry(key: "a") { value } }`,
    { on: false },
  ],
  [
    'a skipped write',
    'mutation ($on: Boolean!) { del(keys: ["a"]) @include(if: $on) entry(key: "a") { value } }',
    { on: false },
  ],
  [
    'null for a required argument with a default',
    'mutation ($by: Int) { incr(key: "n", by: $by) set(key: "c", value: "3") }',
    { by: null },
  ],
  ['null inside a list of required items', 'query ($k: String = "a") { getMany(keys: [$k]) }', { k: null }],
  ['null inside an object', 'mutation ($v: String = "v") { setMany(entries: [{ key: "x", value: $v }]) }', { v: null }],
  [
    'a list for an object',
    'mutation ($c: NamespaceConfigInput!) { configureNamespace(name: "default", config: $c) { name } }',
    { c: [] },
  ],
  [
    'an object that cannot be printed',
    'mutation ($t: SafeInt) { expire(key: "a", ttlMs: $t) }',
    { t: { toString: 1 } },
  ],
  ['a missing variable', 'query ($k: String!) { get(key: $k) }', {}],
  ['an unsafe integer', 'mutation { expire(key: "a", ttlMs: 9007199254740993) }'],
  ['a date that does not exist', 'mutation { expire(key: "a", expiresAt: "2031-02-30T00:00:00Z") }'],
  ['a leap second', 'mutation ($at: DateTime) { expire(key: "a", expiresAt: $at) }', { at: '2016-12-31T23:59:60Z' }],
  ['introspection', '{ __type(name: "Entry") { name fields { name type { kind ofType { name } } } } }'],
  ['every field skipped', `${ON} { entry(key: "a") { id @skip(if: $on) } get(key: "a") @skip(if: $on) }`, { on: true }],
  ['null for @skip', 'query ($on: Boolean = true) { get(key: "a") @skip(if: $on) }', { on: null }],
  ['null for a nested @skip', 'query ($on: Boolean = true) { entry(key: "a") { id @skip(if: $on) } }', { on: null }],
  [
    'a variable named __proto__',
    'query ($__proto__: String!) { get(key: $__proto__) }',
    JSON.parse('{"__proto__":"a"}'),
  ],
  ['an alias named __proto__', '{ __proto__: get(key: "a") }'],
  ['a syntax error', '{ get(key: '],
  ['an unknown field', '{ got }'],
  ['two operations and no name', 'query A { __typename } query B { __typename }'],
];

test.each([...RUNNING, ...AWKWARD_CASES])('%s: one answer everywhere', async (...[, query, variables]) => {
  const { compare } = await startRoutes();
  const result = await compare({ query, variables });
  expect(codesOf(result.answer) ?? []).not.toContain(undefined);
  // The second run finds what the first one wrote.
  await compare({ query, variables });
});

test("setMany's errors carry the index of their entry", async () => {
  const { compare } = await startRoutes();
  const entries = [
    { key: 'x', value: '1' },
    { key: 'y', value: '\ud800' },
    { key: 'z', value: '3' },
  ];
  const { answer } = await compare({
    query: 'mutation ($entries: [EntryInput!]!) { setMany(entries: $entries) }',
    variables: { entries },
  });
  expect(answer).toMatchObject({
    data: { setMany: [true, null, true] },
    errors: [{ path: ['setMany', 1], extensions: { code: 'BAD_USER_INPUT' } }],
  });
});

test.each(['-0.0', '5e-324', '1.7976931348623157e308', '9007199254740993', '1e999', '-1e999'])(
  'the literal score %s gets one answer everywhere',
  async (score) => {
    const { compare } = await startRoutes();
    await compare({ query: `mutation { zadd(key: "z", members: [{ member: "m", score: ${score} }]) }` });
    const { answer } = await compare({ query: '{ zscore(key: "z", member: "m") }' });
    expect(answer).toEqual({ data: { zscore: Number.isFinite(Number(score)) ? Number(score) + 0 : null } });
  },
);

test('each operation of a document is planned apart, so a GET never runs its mutation', async () => {
  const { compare } = await startRoutes();
  const query = 'query Read { get(key: "b") } mutation Write { incr(key: "b") }';
  expect(await compare({ query, operationName: 'Write' })).toMatchObject({
    body: '{"data":{"incr":3}}',
  });
  expect(await compare({ query, operationName: 'Write', method: 'GET' })).toMatchObject({
    status: 405,
    headers: { allow: 'POST' },
  });
  expect(await compare({ query, operationName: 'Other' })).toMatchObject({ status: 400 });
  expect(await compare({ query, operationName: 'Read', method: 'GET' })).toMatchObject({
    body: '{"data":{"get":"3"}}',
  });
});

test('bad variables are a 400, also once the document has run', async () => {
  const { compare } = await startRoutes();
  const query = 'query ($k: String!) { get(key: $k) }';
  expect(await compare({ query, variables: { k: 'a' } })).toMatchObject({ status: 200 });
  expect(await compare({ query, variables: { k: 1 } })).toMatchObject({ status: 400 });
});

test('a page that is too large is refused alike', async () => {
  const { servers, compare } = await startRoutes();
  for (const { store } of servers) for (let i = 0; i < 2000; i++) store.set(`key:${i}`, '');
  const aliases = Array.from({ length: 10 }, (_, i) => `${'a'.repeat(990)}${i}: key`).join(' ');
  const pages = Array.from({ length: 4 }, (_, i) => `p${i}: nodes { ...K }`).join(' ');
  const query = `{ keys(first: 2000) { ${pages} } } fragment K on KeyInfo { ${aliases} }`;
  const { answer } = await compare({ query }, false);
  expect([answer.data, codesOf(answer)]).toEqual([{ keys: null }, ['TOO_LARGE']]);
});

test('a fault is reported, and shown without its details', async () => {
  const { servers, compare } = await startRoutes();
  const fault = new Error('a secret');
  for (const { store } of servers) {
    const execute = store.execute.bind(store);
    store.execute = (name, args, caller) => {
      if (name === 'get') throw fault;
      return execute(name, args, caller);
    };
  }
  const { answer, body } = await compare({ query: '{ get(key: "a") exists(key: "a") }' });
  expect([answer.data, codesOf(answer)]).toEqual([{ get: null, exists: true }, ['INTERNAL_SERVER_ERROR']]);
  expect(body).not.toContain('secret');
  for (const { faults } of servers.slice(0, 3)) expect(faults.splice(0)).toEqual([fault]);
});

const JSON_TYPE = 'application/json; charset=utf-8';
const GRAPHQL_TYPE = 'application/graphql-response+json; charset=utf-8';

test.each([
  ['curl and Apollo Client 3', '*/*', JSON_TYPE],
  ['axios', 'application/json, text/plain, */*', JSON_TYPE],
  ['Apollo Client 4', 'application/graphql-response+json,application/json;q=0.9', GRAPHQL_TYPE],
  [
    'urql',
    'application/graphql-response+json, application/graphql+json, application/json, text/event-stream, multipart/mixed',
    GRAPHQL_TYPE,
  ],
  ['a client that names the charset', 'application/json; charset=utf-8', JSON_TYPE],
  ["Java's URLConnection", 'text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2', JSON_TYPE],
  ['an SSE client', 'text/event-stream', 'text/event-stream'],
])('%s gets one answer by GET and POST, which nothing may cache', async (_client, accept, type) => {
  const { compare } = await startRoutes();
  for (const method of ['GET', 'POST'] as const) {
    const query = 'query ($k: String!) { get(key: $k) ttl(namespace: "nope", key: $k) }';
    const result = await compare({ query, variables: { k: 'a' }, method, accept });
    expect(result).toMatchObject({ status: 200, headers: { 'content-type': type, 'cache-control': 'no-store' } });
    expect(result.body).toContain('{"get":"one","ttl":null}');
  }
});

test.each([
  ['ASCII', 'v'],
  ['escapes', '\0"\n'],
  ['characters that straddle the slices', 'é😀語'],
])('a long value of %s comes back exactly', async (_name, unit) => {
  const { servers, compare } = await startRoutes();
  const value = unit.repeat(100_001);
  for (const { store } of servers) store.set('long', value);
  const { answer } = await compare({
    query: '{ get(key: "long") ttl(namespace: "nope", key: "a") entry(key: "long") { value } }',
  });
  expect(answer.data).toEqual({ get: value, ttl: null, entry: { value } });
  const multipart = await compare({ query: '{ get(key: "long") }', accept: 'multipart/mixed' });
  const json = JSON.stringify({ data: { get: value } });
  expect(multipart.body).toContain(`Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}\r\n`);
  expect((await compare({ query: '{ get(key: "long") }', accept: 'text/event-stream' })).body).toContain(
    `data: ${json}\n\n`,
  );
});

test('fields come in the order of the query, also those that wait', async () => {
  const { compare } = await startRoutes();
  const query = '{ namespace(name: "default") { changes { id } name } getMany(keys: ["a"]) get(key: "a") }';
  expect((await compare({ query })).body).toBe(
    '{"data":{"namespace":{"changes":[],"name":"default"},"getMany":["one"],"get":"one"}}',
  );
});
