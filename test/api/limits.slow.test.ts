import { getIntrospectionQuery } from 'graphql';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { codesOf, openConnection } from '../support/http';
import { type Answer, startServer, type TestServer } from '../support/server';
import { connectClient, eventually, openSignedInSocket, openSocket } from '../support/websocket';

const KIB = 1024;
const MIB = 1024 * KIB;

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
  await server.data(
    'mutation ($big: String!, $escaped: String!) { a: set(key: "big", value: $big) b: set(key: "escaped", value: $escaped) }',
    {
      big: 'x'.repeat(MIB),
      escaped: '\0'.repeat(MIB),
    },
  );
});
afterAll(async () => {
  await server.stop();
  expect(server.stderr()).toBe('');
});

const times = (count: number, item: (index: number) => string) => Array.from({ length: count }, (_, i) => item(i));
const joined = (count: number, item: (index: number) => string) => times(count, item).join(' ');
const GET_MANY = 'query ($keys: [String!]!) { getMany(keys: $keys) }';
const SET_MANY = 'mutation ($entries: [EntryInput!]!) { setMany(entries: $entries) }';

type Request = [query: string, variables?: object];

/** Each makes a request of a given size. The refusal quotes `named`, or else the limit. */
const LIMITS: { what: string; limit: number; named?: number; request(size: number): Request }[] = [
  { what: 'bytes in a key', limit: 8 * KIB, request: (n) => [`{ get(key: "é${'k'.repeat(n - 2)}") }`] },
  {
    what: 'bytes in a pattern',
    limit: 8 * KIB,
    request: (n) => [`{ keys(pattern: "${'k'.repeat(n)}") { nodes { key } } }`],
  },
  {
    what: 'bytes in a value',
    limit: 8 * MIB,
    request: (n) => ['mutation ($v: String!) { set(key: "k", value: $v) }', { v: 'x'.repeat(n) }],
  },
  { what: 'keys in a variable', limit: 10_000, request: (n) => [GET_MANY, { keys: times(n, String) }] },
  { what: 'keys in a literal', limit: 10_000, request: (n) => [`mutation { del(keys: [${joined(n, () => '""')}]) }`] },
  { what: 'entries', limit: 10_000, request: (n) => [SET_MANY, { entries: Array(n).fill({ key: 'k', value: '' }) }] },
  {
    what: 'conditions',
    limit: 10_000,
    request: (n) => [`mutation { expire(key: "none", ttl: 1, when: [${joined(n, () => 'XX')}]) }`],
  },
  { what: 'keys in a page', limit: 10_000, request: (n) => [`{ keys(first: ${n}) { nodes { key } } }`] },
  {
    what: 'aliased root fields',
    limit: 1000,
    request: (n) => [`{ ${joined(n, (i) => `k${i}: get(namespace: "default", key: "user:${i}")`)} }`],
  },
  { what: 'identical root fields', limit: 1000, request: (n) => [`{ ${joined(n, () => 'get(key: "user:1")')} }`] },
  {
    what: 'root fields through fragments',
    limit: 1000,
    request: (n) => [
      `{ ${joined(n, (i) => `...F${i}`)} } ${joined(n, (i) => `fragment F${i} on Query { k${i}: exists(key: "k") }`)}`,
    ],
  },
  {
    what: 'levels',
    limit: 20,
    request: (n) => [`{ __type(name: "Query") { ${'ofType { '.repeat(n - 2)} name ${'}'.repeat(n)}`],
  },
  {
    what: 'tokens',
    limit: 50_000,
    request(n) {
      // 2 for the braces, and 9 for each field around its keys.
      const lengths = [9990, 9990, 9990, 9990, n - 2 - 5 * 9 - 4 * 9990];
      return [`{ ${lengths.map((length, i) => `k${i}: getMany(keys: [${'"" '.repeat(length)}])`).join(' ')} }`];
    },
  },
  // 63 values of 1 MiB fit in 64 MiB, with their punctuation.
  { what: 'MiB in a response', limit: 63, named: 64 * MIB, request: (n) => [GET_MANY, { keys: Array(n).fill('big') }] },
];

/** Small requests that would cost far more than their size if they ran. */
const COSTLY: [string, Request][] = [
  [
    'fragments that double at each level',
    [
      `{ ...F0 } ${joined(40, (i) => `fragment F${i} on Query { ...F${i + 1} ...F${i + 1} }`)} fragment F40 on Query { __typename }`,
    ],
  ],
  ['nesting that would overflow the stack', [`{ getMany(keys: ${'['.repeat(20_000)}${']'.repeat(20_000)}) }`]],
  [
    'many operations over one large fragment',
    [
      `${joined(200, (i) => `query Q${i}($k: String!) { ...F }`)} fragment F on Query { getMany(keys: [${'$k '.repeat(5000)}]) }`,
    ],
  ],
  ['three million escapes', [`{ get(key: "${'\\n'.repeat(3_000_000)}") }`]],
  ['a million comments', [`${'#\n'.repeat(1_000_000)}{ __typename }`]],
  ['gigabytes of values', [GET_MANY, { keys: Array(10_000).fill('big') }]],
  ['one value under many aliases', [`{ entry(key: "big") { ${joined(5000, (i) => `v${i}: value`)} } }`]],
  ['values that are only too large once escaped', [GET_MANY, { keys: Array(11).fill('escaped') }]],
];

const REALISTIC: [string, string][] = [
  [
    'the standard introspection',
    getIntrospectionQuery({
      specifiedByUrl: true,
      directiveIsRepeatable: true,
      inputValueDeprecation: true,
      schemaDescription: true,
      oneOf: true,
    }),
  ],
  [
    '1,000 entries that share a fragment',
    `{ ${joined(1000, (i) => `e${i}: entry(key: "${i}") { ...E }`)} } fragment E on Entry { id key value expiresAt __typename }`,
  ],
  [
    '200 components that each ask for stats',
    `{ ${joined(200, (i) => `...C${i}`)} } ${joined(200, (i) => `fragment C${i} on Query { stats { namespace keys hits __typename } }`)}`,
  ],
  ['1,000 writes', `mutation { ${joined(1000, (i) => `s${i}: set(key: "k", value: "${'#'.repeat(100)}", ttl: 60)`)} }`],
];

const tooLarge = (named: number | string = '') => [
  { message: expect.stringContaining(String(named)), extensions: { code: 'TOO_LARGE' } },
];

describe.each([
  { transport: 'HTTP', send: (...request: Request): Promise<Answer> => server.send(...request) },
  { transport: 'WebSocket', send: (...request: Request) => connectClient(server).send(...request) },
])('over $transport', ({ send }) => {
  test.each(LIMITS)('$limit $what are taken, and one more is not', async ({ limit, named, request }) => {
    expect((await send(...request(limit))).errors).toBeUndefined();
    expect((await send(...request(limit + 1))).errors).toMatchObject(tooLarge(named ?? limit));
  });

  test.each(COSTLY)('%s: refused', async (_what, request) => {
    expect((await send(...request)).errors).toMatchObject(tooLarge());
  });

  test.each(REALISTIC)('%s: answered', async (_what, query) => {
    expect(codesOf(await send(query))).toBeUndefined();
  });
});

describe('32 MiB in one request', () => {
  const padded = (json: object, bytes: number) => JSON.stringify(json).padEnd(bytes);
  const params = { query: '{ __typename }' };

  test('is taken over HTTP, and one more byte is not, though no length announces it', async () => {
    const post = (bytes: number) =>
      fetch(`${server.url}/graphql`, {
        method: 'POST',
        headers: server.headers,
        body: new Blob([padded(params, bytes)]).stream(),
        duplex: 'half',
      });
    expect(await (await post(32 * MIB)).json()).toEqual({ data: { __typename: 'Query' } });
    const refused = await post(32 * MIB + 1);
    expect([refused.status, await refused.json()]).toMatchObject([413, { errors: tooLarge(32 * MIB) }]);
  });

  test('is taken over WebSocket, and one more byte closes it', async () => {
    const { socket, received, closed } = await openSignedInSocket(server);
    socket.send(padded({ type: 'subscribe', id: '1', payload: params }, 32 * MIB));
    await received('complete');
    socket.send(padded({ type: 'subscribe', id: '2', payload: params }, 32 * MIB + 1));
    expect((await closed).code).toBe(1009);
  });
});

test.each([
  ['over the limit', 413, (): string => server.token],
  ['with a wrong token', 401, () => 'wrong'],
])('a body %s is refused before it is sent', async (_what, status, token) => {
  const { socket, text } = await openConnection(server);
  const headers = [
    `Authorization: Bearer ${token()}`,
    'Content-Type: application/json',
    `Content-Length: ${32 * MIB + 1}`,
  ];
  socket.write(['POST /graphql HTTP/1.1', 'Host: localhost', ...headers, '', ''].join('\r\n'));
  await eventually(() => expect(text()).toContain(`HTTP/1.1 ${status}`));
});

test('a WebSocket may send 64 KiB before its credential is accepted', async () => {
  const FRAME_HEADER_BYTES = 8;
  const init = JSON.stringify({ type: 'connection_init', payload: { authorization: `Bearer ${server.token}` } });
  const [within, over] = [await openSocket(server), await openSocket(server)];
  within.socket.send(init.padEnd(64 * KIB - FRAME_HEADER_BYTES));
  over.socket.send(init.padEnd(64 * KIB - FRAME_HEADER_BYTES + 1));
  await within.received('connection_ack');
  expect(await over.closed).toEqual({ code: 1009, reason: expect.stringContaining('65536') });
  expect(over.messages).toEqual([]);
});
