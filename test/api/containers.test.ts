import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { codesOf } from '../support/http';
import { startServer, type TestServer } from '../support/server';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(async () => {
  await server.stop();
  expect(server.stderr()).toBe('');
});

const KEY = 'namespace: $namespace, key: "k"';
const MEMBER_BYTES = 10;
const texts = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, index) => `é${String(from + index).padStart(MEMBER_BYTES - 2, '0')}`);

/** `item` makes a member whose text, all told, is the text given. */
const TYPES = [
  {
    add: 'hset',
    argument: 'fields',
    itemType: 'HashFieldInput',
    item: (text: string) => ({ field: text.slice(1), value: text.slice(0, 1) }),
    read: `hgetall(${KEY}) { field value }`,
  },
  { add: 'lpush', argument: 'values', itemType: 'String', item: String, read: `lrange(${KEY})` },
  { add: 'rpush', argument: 'values', itemType: 'String', item: String, read: `lrange(${KEY})` },
  { add: 'sadd', argument: 'members', itemType: 'String', item: String, read: `smembers(${KEY})` },
  {
    add: 'zadd',
    argument: 'members',
    itemType: 'ScoredMemberInput',
    item: (text: string) => ({ member: text, score: 0.5 }),
    read: `zrange(${KEY}) { member score }`,
  },
];

let namespaceCount = 0;

describe.each(TYPES)('$add', ({ add, argument, itemType, item, read }) => {
  async function setUp(config: object, memberCount: number) {
    const namespace = `n${namespaceCount++}`;
    await server.data(
      'mutation ($namespace: String!, $config: NamespaceConfigInput) { createNamespace(name: $namespace, config: $config) { name } }',
      { namespace, config },
    );
    const write = (members: string[]) =>
      server.send(`mutation ($namespace: String, $items: [${itemType}!]!) { ${add}(${KEY}, ${argument}: $items) }`, {
        namespace,
        items: members.map((text) => item(text)),
      });
    const state = () =>
      server.data(
        `query ($namespace: String) { members: ${read} stats(namespace: $namespace) { keys usedMemory evictedKeys } }`,
        { namespace },
      );
    async function expectRefusal(members: string[], code: string, cause: RegExp) {
      const before = await state();
      expect((await write(members)).errors).toMatchObject([
        { extensions: { code }, message: expect.stringMatching(cause) },
      ]);
      expect(await state()).toEqual(before);
    }
    expect(await write(texts(0, memberCount))).toEqual({ data: { [add]: memberCount } });
    return { namespace, write, state, expectRefusal };
  }

  describe.each([
    ['packed', 110],
    ['large', 300],
  ])('on a %s container', (_form, count) => {
    test('fills maxEntrySize to the byte, and no further', async () => {
      const maxEntrySize = (count + 1) * MEMBER_BYTES;
      const { write, state, expectRefusal } = await setUp({ maxEntrySize }, count);
      await expectRefusal(['x'.repeat(MEMBER_BYTES + 1)], 'TOO_LARGE', new RegExp(`maxEntrySize is ${maxEntrySize} `));
      await expectRefusal(texts(count, count + 2), 'TOO_LARGE', /maxEntrySize/);
      await write(texts(count, count + 1));
      expect((await state()).members).toHaveLength(count + 1);
    });

    test('refuses all members for one lone surrogate', async () => {
      const { expectRefusal } = await setUp({}, count);
      await expectRefusal(['good', '\ud800bad'], 'BAD_USER_INPUT', /lone surrogate/);
      await expectRefusal(['good', 'bad\udc00'], 'BAD_USER_INPUT', /lone surrogate/);
    });

    test.each([
      { policy: 'NOEVICTION', added: 500, cause: /^OOM .*the policy is NOEVICTION/ },
      { policy: 'ALLKEYS_LRU', added: 5000, cause: /^OOM .*exceeds maxmemory/ },
    ])('changes and evicts nothing when out of memory under $policy', async ({ policy, added, cause }) => {
      const { namespace, expectRefusal } = await setUp({ policy, maxmemory: '128kb' }, count);
      const value = 'v'.repeat(96_000);
      await server.data(`mutation { set(namespace: "${namespace}", key: "other", value: "${value}") }`);
      await expectRefusal(texts(count, count + added), 'OUT_OF_MEMORY', cause);
      expect(await server.data(`{ stats(namespace: "${namespace}") { keys rejectedWrites } }`)).toEqual({
        stats: { keys: 2, rejectedWrites: 1 },
      });
    });
  });

  test('takes 10,000 members at once, and no more', async () => {
    const { expectRefusal } = await setUp({}, 10_000);
    await expectRefusal(texts(10_000, 20_001), 'TOO_LARGE', /the limit is 10000/);
  });
});

test.each([
  ['hdel', 'fields'],
  ['srem', 'members'],
  ['zrem', 'members'],
  ['sadd', 'members'],
  ['rpush', 'values'],
])('%s bounds a literal list too', async (field, argument) => {
  const send = (count: number) =>
    server.send(`mutation { ${field}(key: "${field}", ${argument}: [${'"" '.repeat(count)}]) }`);
  expect([codesOf(await send(10_001)), codesOf(await send(10_000))]).toEqual([['TOO_LARGE'], undefined]);
});

test("a hash's field has a key's limit, and a set's member does not", async () => {
  const name = 'n'.repeat(8192);
  const answer = await server.send(`mutation {
    most: hset(key: "names", fields: { field: "${name}", value: "" })
    over: hset(key: "names", fields: { field: "${name}n", value: "" })
    sadd(key: "long", members: "${name}n")
  }`);
  expect([answer.data, codesOf(answer)]).toEqual([{ most: 1, over: null, sadd: 1 }, ['TOO_LARGE']]);
});

test('a lone surrogate does not find the member that it would be encoded as', async () => {
  await server.data('mutation ($m: [String!]!) { sadd(key: "replaced", members: $m) }', {
    m: [...texts(0, 300), '\ufffd'],
  });
  for (const operation of [
    'query ($m: String!) { sismember(key: "replaced", member: $m) }',
    'mutation ($m: String!) { srem(key: "replaced", members: [$m]) }',
  ]) {
    expect(codesOf(await server.send(operation, { m: '\ud800' }))).toEqual(['BAD_USER_INPUT']);
  }
  expect(await server.data('{ scard(key: "replaced") }')).toEqual({ scard: 301 });
});

describe('a score that is not finite is refused, with the members beside it', () => {
  const zadd = (score: string) =>
    `zadd(key: "scores", members: [{ member: "a", score: 1 }, { member: "b", score: ${score} }])`;
  const literal = (score: string) => JSON.stringify({ query: `mutation { ${zadd(score)} }` });
  // By hand, as JSON.stringify would write null.
  const variable = (json: string) =>
    `{"query":${JSON.stringify(`mutation ($s: Float!) { ${zadd('$s')} }`)},"variables":{"s":${json}}}`;

  test.each([
    ['the literal 1e999', literal('1e999'), 'BAD_USER_INPUT'],
    ['the literal -1e999', literal('-1e999'), 'BAD_USER_INPUT'],
    ['the literal NaN', literal('NaN'), 'GRAPHQL_VALIDATION_FAILED'],
    ['the variable 1e999', variable('1e999'), 'BAD_USER_INPUT'],
    ['the variable "NaN"', variable('"NaN"'), 'BAD_USER_INPUT'],
    ['the variable "inf"', variable('"inf"'), 'BAD_USER_INPUT'],
  ])('%s', async (_title, body, code) => {
    // A document is cached once it repeats.
    for (let sighting = 0; sighting < 3; sighting++) {
      const response = await fetch(`${server.url}/graphql`, { method: 'POST', headers: server.headers, body });
      expect(await response.json()).toMatchObject({ errors: [{ extensions: { code } }] });
    }
    expect(await server.data('{ exists(key: "scores") }')).toEqual({ exists: false });
  });
});
