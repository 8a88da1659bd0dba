import { expect, test } from 'vitest';
import { codesOf } from '../../../../test/support/http';
import { openSignedInSocket } from '../../../../test/support/websocket';
import { serveInProcess } from '../support/in-process';
import { as, asAdmin, withApiKey } from './support';

const MIB = 1024 * 1024;

async function serveUser() {
  const server = await serveInProcess();
  const user = await asAdmin(server).withToken([{ prefix: 'u1:', access: 'WRITE' }, { prefix: 'public:' }], 60);
  return { server, user };
}

test.each([
  'mutation { setMany(entries: [{ key: "u1:a", value: "1" }, { key: "u2:a", value: "1" }]) }',
  'mutation { setMany(entries: [{ key: "u1:a", value: "1", tags: ["all"] }]) }',
  'mutation { set(key: "u1:a", value: "1", tags: ["u1:t", "public:t"]) }',
  'mutation { set(key: "public:a", value: "1") }',
  'mutation { del(keys: ["u1:kept", "u1"]) }',
  'mutation { claim(key: "u1:a", tags: ["all"]) { lease } }',
  'mutation { invalidate(tags: ["u1:t", "all"]) }',
  '{ getMany(keys: ["u1:kept", "u2:a"]) }',
  '{ namespace(name: "default") { stats { keys } } }',
  '{ namespaces { stats { keys } } }',
])('a field that strays outside the prefixes is refused whole: %s', async (query) => {
  const { server, user } = await serveUser();
  server.store.set('u1:kept', '1', { tags: ['u1:t'] });
  const before = server.store.stats();
  expect(codesOf(await user.send(query))).toEqual(['FORBIDDEN']);
  expect(server.store.stats()).toEqual(before);
});

test('scans, tags, events, stats and invalidate keep within the prefixes', async () => {
  const { server, user } = await serveUser();
  const events = user.overSocket('subscription { keyEvents { events { key } } }');
  await events.next();
  for (const key of ['u2:a', 'u1:a', 'public:a']) server.store.set(key, '1', { tags: ['u1:t', 'secret'] });
  server.runtime.advance(0);
  const seen: string[] = [];
  while (seen.length < 2) seen.push(...(await events.next()).value.data.keyEvents.events);
  expect(seen).toEqual([{ key: 'u1:a' }, { key: 'public:a' }]);
  expect((await user.send('{ keys { nodes { key tags } } inspect(key: "u1:a") { tags } }')).data).toEqual({
    keys: { nodes: ['public:a', 'u1:a'].map((key) => ({ key, tags: ['u1:t'] })) },
    inspect: { tags: ['u1:t'] },
  });
  expect((await user.overSocket('subscription { allStats { keys } }').next()).value.data).toEqual({ allStats: [] });
  expect((await user.send('mutation { invalidate(tags: ["u1:t"]) }')).data).toEqual({ invalidate: 1 });
  expect(server.store.getMany(['u1:a', 'u2:a', 'public:a'])).toEqual([null, '1', '1']);
});

test.each([
  ['no grant', [], 900, 'BAD_USER_INPUT'],
  ['17 grants', Array(17).fill({}), 900, 'BAD_USER_INPUT'],
  ['ADMIN', [{ access: 'ADMIN' }], 900, 'BAD_USER_INPUT'],
  ['no time', [{}], 0, 'BAD_USER_INPUT'],
  ['over a day', [{}], 86_401, 'BAD_USER_INPUT'],
  ['a missing namespace', [{ namespace: 'none' }], 900, 'NAMESPACE_NOT_FOUND'],
  ['a prefix too long for a header', [{ prefix: 'p'.repeat(7000) }], 900, 'TOO_LARGE'],
])('a token with %s is refused', async (_name, grants, ttl, code) => {
  expect(codesOf(await asAdmin(await serveInProcess()).mint(grants, ttl))).toEqual([code]);
});

test('a token is never wider than the key that made it', async () => {
  const reader = await withApiKey(await serveInProcess(), 'READ');
  expect(codesOf(await reader.mint([{}, { prefix: 'a', access: 'WRITE' }]))).toEqual(['FORBIDDEN']);
  expect(codesOf(await reader.mint(Array(16).fill({}), 86_400))).toBeUndefined();
});

test('a token that is changed in any way is not accepted', async () => {
  const { server, user } = await serveUser();
  const [header, claims, signature] = user.token.split('.');
  const encode = (text: string) => Buffer.from(text).toString('base64url');
  const widened = encode(Buffer.from(claims, 'base64url').toString().replace('u1:', ''));
  const unsigned = `ebt_${encode('{"alg":"none","typ":"JWT"}')}.${widened}.`;
  for (const token of [
    `${header}.${widened}.${signature}`,
    unsigned,
    `${user.token}=`,
    user.token.slice(0, -1),
    'ebt_',
  ]) {
    expect((await as(server, token).post({ query: '{ __typename }' })).status, token).toBe(401);
  }
});

test("a token's expiry ends its socket and its stream, and leaves no timer", async () => {
  const server = await serveInProcess();
  const user = await asAdmin(server).withToken([{}], 5);
  const { closed } = await openSignedInSocket(user);
  const stream = user.overSse('subscription { stats(intervalMs: 60000) { keys } }');
  await stream.next();
  server.runtime.advance(4999);
  expect((await user.post({ query: '{ __typename }' })).status).toBe(200);
  server.runtime.advance(1);
  expect([(await closed).code, codesOf((await stream.next()).value)]).toEqual([4403, ['UNAUTHENTICATED']]);
  await expect.poll(() => server.runtime.pendingTimers).toBe(0);
});

test('a token has 500 keys a second, in bursts of 2,000, and other tokens have their own', async () => {
  const { server, user } = await serveUser();
  const read = (caller: typeof user, count: number) =>
    caller.send('query ($keys: [String!]!) { getMany(keys: $keys) }', { keys: Array(count).fill('u1:a') });
  expect(codesOf(await read(user, 2001))).toEqual(['RATE_LIMITED']);
  expect(codesOf(await read(user, 2000))).toBeUndefined();
  const refused = await user.send('mutation { set(key: "u1:a", value: "1") }');
  expect([refused.errors?.[0].extensions, server.store.get('u1:a')]).toEqual([
    { code: 'RATE_LIMITED', retryAfterMs: 2 },
    null,
  ]);
  expect(codesOf(await read(await asAdmin(server).withToken([{ prefix: 'u1:' }]), 2000))).toBeUndefined();
  server.runtime.advance(1000);
  expect([codesOf(await read(user, 501)), codesOf(await read(user, 500))]).toEqual([['RATE_LIMITED'], undefined]);
});

test("a token's requests and messages are at most 1 MiB each", async () => {
  const { user } = await serveUser();
  const write = (bytes: number) => `mutation { set(key: "u1:a", value: "${'v'.repeat(bytes)}") }`;
  expect((await user.post({ query: write(MIB - 200) })).status).toBe(200);
  expect((await user.post({ query: write(MIB) })).status).toBe(413);
  for (const bytes of [MIB, 8 * MIB]) {
    const { start, received, closed } = await openSignedInSocket(user);
    for (const id of [1, 2, 3]) start(id, write(MIB - 200));
    await received('complete', 3);
    start(4, write(bytes));
    expect((await closed).code).toBe(1009);
  }
});

test.each([false, null])('a grant with stats: %s and no prefix allows nothing', async (stats) => {
  const server = await serveInProcess();
  const mint = (rest: string) =>
    server.send(`mutation { createToken(grants: [{ stats: ${stats} ${rest} }]) { token } }`);
  const user = as(server, (await mint('')).data.createToken.token);
  expect(codesOf(await user.send('{ get(key: "k") stats { keys } }'))).toEqual(['FORBIDDEN', 'FORBIDDEN']);
  expect(codesOf(await mint('access: WRITE'))).toEqual(['BAD_USER_INPUT']);
});

test('a token writes at most 2,500 members at once, and sends at most 32,000 JSON values', async () => {
  const codesFor = async (query: string, count: number) =>
    codesOf(await (await serveUser()).user.send(query, { members: Array.from({ length: count }, (_, n) => `${n}`) }));
  const add = 'sadd(key: "u1:set", members: $members)';
  const one = `mutation ($members: [String!]!) { ${add} }`;
  const two = `mutation ($members: [String!]!) @atomic { a: ${add} b: ${add} }`;
  expect([await codesFor(one, 2500), await codesFor(two, 1250)]).toEqual([undefined, undefined]);
  expect([await codesFor(one, 2501), await codesFor(two, 1251)]).toEqual([['TOO_LARGE'], ['TOO_LARGE']]);

  const { user } = await serveUser();
  const statusFor = async (lists: number) =>
    (await user.post({ query: '{ __typename }', extensions: { unused: Array(lists).fill(Array(999).fill(0)) } }))
      .status;
  expect([await statusFor(31), await statusFor(33)]).toEqual([200, 413]);
});
