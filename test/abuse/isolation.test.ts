import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { HEAVY_CALLERS, prepareForHeavyCallers, readyHeavyCaller } from '../support/heavy-callers';
import { codesOf } from '../support/http';
import { type Answer, startServer, type TestServer } from '../support/server';
import { eventually, openSignedInSocket, openSocket } from '../support/websocket';

const MEMBERS = 200_000;
const MIB = 1024 * 1024;

let server: TestServer;
beforeAll(async () => {
  server = await startServer({ env: { NODE_OPTIONS: '--max-old-space-size=256' } });
  await prepareForHeavyCallers(server, MEMBERS);
  await server.data('mutation { set(key: "mine", value: "v") }');
});
afterAll(() => server.stop());

afterEach(async () => {
  expect(await server.data('{ get(key: "mine") }')).toEqual({ get: 'v' });
  expect(server.stderr()).toBe('');
});

const times = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));

async function sendAs(token: string, body: string): Promise<Answer> {
  const headers = { ...server.headers, authorization: `Bearer ${token}` };
  return (await fetch(`${server.url}/graphql`, { method: 'POST', headers, body })).json() as Answer;
}

async function newKey(): Promise<string> {
  return (await server.data('mutation { createApiKey(name: "k", access: WRITE) { secret } }')).createApiKey.secret;
}

async function tokenOf(key: string): Promise<string> {
  const query = 'mutation { createToken(grants: [{ access: WRITE }]) { token } }';
  return (await sendAs(key, JSON.stringify({ query }))).data.createToken.token;
}

const REFUSED: Record<string, string> = {
  'a document with 100,000 escapes': 'TOO_LARGE',
  'a document with 2,000,000 escapes': 'TOO_LARGE',
  'invalid documents on 200 connections': 'GRAPHQL_VALIDATION_FAILED',
  'setMany of 10,000 entries that fail': 'BAD_USER_INPUT',
  'setMany of 3,000 entries with 128 tags': 'TOO_LARGE',
};

test.each(HEAVY_CALLERS)('under a 256 MB heap, with a $by: $name', async (caller) => {
  const send = await readyHeavyCaller(server, caller, MEMBERS);
  expect(await send(() => false)).toContain(REFUSED[caller.name] ?? 'answered');
});

/** Opens sockets of 100 subscriptions until one is refused. Returns how many were taken. */
async function subscribeUntilRefused(token: string, pattern: string): Promise<number> {
  for (let taken = 0; ; taken += 100) {
    const { socket, send, start, messages } = await openSocket(server);
    send({ type: 'connection_init', payload: { authorization: `Bearer ${token}` } });
    await eventually(() => expect(messages.length > 0 || socket.readyState === socket.CLOSED).toBe(true));
    if (messages.length === 0) return taken;
    for (let id = 0; id < 100; id++)
      start(id, `subscription { keyEvents(pattern: "${pattern}${taken + id}") { gap } }`);
    const answers = () => messages.filter(({ type }) => type === 'next' || type === 'error');
    await eventually(() => expect(answers()).toHaveLength(100));
    const started = answers().filter(({ payload }) => payload.data).length;
    if (started === 100) continue;
    expect(JSON.stringify(answers().at(-1))).toContain('RATE_LIMITED');
    return taken + started;
  }
}

test('subscriptions are bounded for a token and for all tokens of its key, and others still subscribe', async () => {
  const key = await newKey();
  const counts: number[] = [];
  do counts.push(await subscribeUntilRefused(await tokenOf(key), '[a]'.repeat(2700)));
  while (counts.length < 20 && (counts.at(-1) as number) > 10);
  expect(counts[0]).toBeGreaterThan(100);
  expect(counts[1]).toBe(counts[0]);
  expect(counts.length).toBeLessThan(10);
  const other = await openSignedInSocket({ url: server.url, token: await tokenOf(await newKey()) });
  other.start(1, 'subscription { keyEvents { gap } }');
  expect((await other.received('next'))[0].payload).toEqual({ data: { keyEvents: { gap: false } } });
});

test('so are those of all credentials together, and small requests are still served', async () => {
  const counts: number[] = [];
  for (let keys = 0; keys < 4; keys++) counts.push(await subscribeUntilRefused(await newKey(), '[a]'.repeat(2700)));
  expect(counts[3]).toBeLessThan(counts[0] / 10);
});

test.each([
  ['empty objects', `[${'{},'.repeat(10 * MIB)}{}]`],
  ['fewer empty objects', `[${'{},'.repeat(1_900_000)}{}]`],
  ['wide text', JSON.stringify(`語${'v'.repeat(31 * MIB)}`)],
])('variables that would fill the heap are refused: %s', async (_name, unused) => {
  const body = `{"query":"{ __typename }","variables":{"unused":{"all":${unused}}}}`;
  const key = await newKey();
  for (const answer of await Promise.all(times(3, () => sendAs(key, body))))
    expect(codesOf(answer)).toEqual(['TOO_LARGE']);
});

test('requests that wait with large variables are bounded', async () => {
  const key = await newKey();
  await server.data('mutation { claim(key: "leased", leaseMs: 600000) { lease } }');
  const query = 'mutation { claim(key: "leased", waitMs: 30000) { lease } }';
  const body = JSON.stringify({ query, variables: { unused: 'v'.repeat(4 * MIB) } });
  const answers: Answer[] = [];
  const all = times(100, async () => answers.push(await sendAs(key, body)));
  await eventually(() => expect(answers.length).toBeGreaterThan(90));
  expect(new Set(answers.flatMap(codesOf))).toEqual(new Set(['RATE_LIMITED']));
  await server.data('mutation { set(key: "leased", value: "v") }');
  await Promise.all(all);
});

test('empty members count against maxEntrySize', async () => {
  await server.data('mutation { createNamespace(name: "tiny", config: { maxEntrySize: "1kb" }) { id } }');
  const push = (count: number) =>
    server.send('mutation ($values: [String!]!) { rpush(namespace: "tiny", key: "l", values: $values) }', {
      values: Array(count).fill(''),
    });
  expect([codesOf(await push(10_000)), (await push(1024)).data, codesOf(await push(1))]).toEqual([
    ['TOO_LARGE'],
    { rpush: 1024 },
    ['TOO_LARGE'],
  ]);
});
