import { expect, test } from 'vitest';
import { codesOf, openConnection, rawPost } from '../../../test/support/http';
import { eventually, openSignedInSocket } from '../../../test/support/websocket';
import { asAdmin, withApiKey } from './access/support';
import { type InProcess, serveInProcess } from './support/in-process';

const WAIT = 'mutation { claim(key: "k", waitMs: 20000) { value lease } }';
const NEITHER = { value: null, lease: null };

async function serveWithLease() {
  const server = await serveInProcess();
  const { data } = await server.send('mutation { claim(key: "k", leaseMs: 600000) { lease } }');
  return { server, lease: data.claim.lease as string };
}

/** Until this many claims have missed, the holder's included. */
const untilClaims = (server: InProcess, count: number) =>
  eventually(() => expect(server.store.stats().misses).toBe(count));

test('a waiting claim gets the value as soon as it lands', async () => {
  const { server, lease } = await serveWithLease();
  const waiting = server.send(WAIT);
  await untilClaims(server, 2);
  expect((await server.send(`mutation { set(key: "k", value: "v", lease: "${lease}") }`)).data).toEqual({ set: true });
  expect((await waiting).data.claim).toEqual({ value: 'v', lease: null });
});

test('no lease goes to a caller that has left', async () => {
  const { server, lease } = await serveWithLease();
  const { socket } = await openConnection(server);
  socket.write(rawPost(server, WAIT));
  await untilClaims(server, 2);
  socket.destroy();
  await eventually(() => expect(server.runtime.pendingTimers).toBe(0));
  const waiting = server.send(WAIT);
  await untilClaims(server, 3);
  await server.send(`mutation { release(key: "k", lease: "${lease}") }`);
  expect((await waiting).data.claim.lease).toEqual(expect.any(String));
});

test('a WebSocket `complete` abandons that claim alone', async () => {
  const { server, lease } = await serveWithLease();
  const { start, send, received } = await openSignedInSocket(server);
  start('leaves', WAIT);
  start('stays', WAIT);
  await untilClaims(server, 3);
  send({ type: 'complete', id: 'leaves' });
  send({ type: 'ping' });
  await received('pong');
  await server.send(`mutation { release(key: "k", lease: "${lease}") }`);
  expect(await received('next')).toMatchObject([
    { id: 'stays', payload: { data: { claim: { lease: expect.any(String) } } } },
  ]);
});

test('a claim whose key is revoked while it waits gets nothing', async () => {
  const { server } = await serveWithLease();
  const key = await withApiKey(server, 'WRITE');
  const waiting = key.send(WAIT);
  await untilClaims(server, 2);
  await key.revoke();
  expect(codesOf(await waiting)).toEqual(['UNAUTHENTICATED']);
});

test('the claims of one request wait 30 seconds in all', async () => {
  const { server } = await serveWithLease();
  const claim = 'claim(key: "k", waitMs: 20000) { value lease }';
  const waiting = server.send(`mutation { a: ${claim} b: ${claim} c: ${claim} }`);
  await untilClaims(server, 2);
  server.runtime.advance(20_000);
  await untilClaims(server, 3);
  server.runtime.advance(10_000);
  expect((await waiting).data).toEqual({ a: NEITHER, b: NEITHER, c: NEITHER });
  const refused = await server.send(
    'mutation { a: claim(key: "k", waitMs: 30001) { lease } b: claim(key: "k", waitMs: -1) { lease } }',
  );
  expect(codesOf(refused)).toEqual(['TOO_LARGE', 'BAD_USER_INPUT']);
});

test('a stop answers the claims that wait', async () => {
  const { server } = await serveWithLease();
  const waiting = server.send(WAIT);
  await untilClaims(server, 2);
  await server.stop();
  expect((await waiting).data.claim).toEqual(NEITHER);
});

test('deleting a namespace ends its waiting claims and its events, with the reason', async () => {
  const { server } = await serveWithLease();
  const events = (await withApiKey(server, 'READ')).overSse('subscription { keyEvents { gap } }');
  const waiting = server.send(WAIT);
  await Promise.all([events.next(), untilClaims(server, 2)]);
  await server.send('mutation { deleteNamespace(name: "default") }');
  expect([codesOf(await waiting), codesOf((await events.next()).value)]).toEqual([
    ['NAMESPACE_NOT_FOUND'],
    ['NAMESPACE_NOT_FOUND'],
  ]);
  expect((await events.next()).done).toBe(true);
});

test('at most 10,000 claims of one credential wait, and one that is answered frees its place', async () => {
  const { server, lease } = await serveWithLease();
  const sockets = await Promise.all(Array.from({ length: 10 }, () => openSignedInSocket(server)));
  for (const [index, { start }] of sockets.entries()) {
    for (let id = 0; id < 1000; id++) start(id, WAIT);
    await untilClaims(server, 1 + 1000 * (index + 1));
  }
  expect(codesOf(await server.send(WAIT))).toEqual(['TOO_LARGE']);
  const others = (await withApiKey(server, 'WRITE')).send(WAIT);
  await untilClaims(server, 10_003);
  await server.send(`mutation { release(key: "k", lease: "${lease}") }`);
  const next = (await sockets[0].received('next'))[0].payload.data.claim.lease;
  const last = server.send(WAIT);
  await untilClaims(server, 10_004);
  await server.send(`mutation { set(key: "k", value: "v", lease: "${next}") }`);
  for (const answer of [last, others]) expect((await answer).data.claim).toEqual({ value: 'v', lease: null });
});

test('expire and persist end a lease, and emit no key event', async () => {
  const server = await serveInProcess();
  await server.send('mutation { set(key: "k", value: "old", refreshAfter: 1) }');
  server.runtime.advance(1000);
  const events = asAdmin(server).overSse('subscription { keyEvents { events { kind } } }');
  await events.next();
  for (const change of ['expire(key: "k", ttl: 60)', 'persist(key: "k")']) {
    const { lease } = (await server.send(`mutation { claim(key: "k") { lease } ${change} }`)).data.claim;
    expect(lease).toEqual(expect.any(String));
    expect((await server.send(`mutation { set(key: "k", value: "new", lease: "${lease}") }`)).data.set).toBe(false);
  }
  await server.send('mutation { expire(key: "k", ttl: 0) }');
  server.runtime.advance(1);
  expect((await events.next()).value.data.keyEvents.events).toEqual([{ kind: 'EXPIRED' }]);
});
