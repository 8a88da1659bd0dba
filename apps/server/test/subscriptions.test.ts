import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { codesOf, openConnection, rawPost, subscribeOverSse } from '../../../test/support/http';
import { connectClient, eventually, openSignedInSocket } from '../../../test/support/websocket';
import { type InProcess, serveInProcess } from './support/in-process';

/** Each reading is about 60 kB, near the most that a subscription can ask for, and soon fills a stalled reader's buffers. */
const BULKY = `subscription { stats(intervalMs: 100) { ${Array.from({ length: 60 }, (_, i) => `${'a'.repeat(990)}${i}: keys`).join(' ')} } }`;

const timersAre = (server: InProcess, count: number) =>
  eventually(() => expect(server.runtime.pendingTimers).toBe(count));

describe.each([
  // A WebSocket has one timer of its own, for its pings.
  {
    transport: 'WebSocket',
    idleTimers: 1,
    subscribe: (server: InProcess, query: string) => connectClient(server).subscribe(query),
  },
  { transport: 'SSE', idleTimers: 0, subscribe: subscribeOverSse },
])('over $transport', ({ subscribe, idleTimers }) => {
  async function start(query: string) {
    const server = await serveInProcess();
    const readings = subscribe(server, query);
    const next = async () => (await readings.next()).value;
    const after = async (ms: number) => {
      await timersAre(server, idleTimers + 1);
      server.runtime.advance(ms);
    };
    return { server, readings, next, after };
  }

  test('one reading comes at once, then one each interval', async () => {
    const { server, next, after } = await start('subscription { stats(intervalMs: 250) { at keys } }');
    expect(await next()).toEqual({ data: { stats: { at: '2030-01-01T00:00:00.000Z', keys: 0 } } });
    await after(249);
    server.store.set('k', 'v');
    await after(1);
    expect(await next()).toEqual({ data: { stats: { at: '2030-01-01T00:00:00.250Z', keys: 1 } } });
    await after(250);
    expect((await next()).data.stats.at).toBe('2030-01-01T00:00:00.500Z');
  });

  test('deleting the namespace ends it with an error, though another takes the name', async () => {
    const { server, readings, next, after } = await start('subscription { stats { keys } }');
    await next();
    await server.namespaces.delete('default');
    await server.namespaces.create('default', {});
    await after(1000);
    expect(codesOf(await next())).toEqual(['NAMESPACE_NOT_FOUND']);
    expect((await readings.next()).done).toBe(true);
    await timersAre(server, idleTimers);
  });

  test('allStats follows namespaces as they come and go', async () => {
    const { server, next, after } = await start('subscription { allStats { namespace } }');
    expect((await next()).data.allStats).toEqual([{ namespace: 'default' }]);
    await server.namespaces.create('b', {});
    await server.namespaces.create('a', {});
    await server.namespaces.delete('default');
    await after(1000);
    expect((await next()).data.allStats).toEqual([{ namespace: 'a' }, { namespace: 'b' }]);
  });

  test('a reader that leaves gives its timer back', async () => {
    const { server, readings, next, after } = await start('subscription { stats(intervalMs: 2147483647) { keys } }');
    await next();
    await after(0);
    await readings.return?.(undefined);
    await timersAre(server, idleTimers);
  });

  test.each([
    ['stats(intervalMs: 99) { keys }', 'BAD_USER_INPUT', '100 or more'],
    ['stats(namespace: "nope") { keys }', 'NAMESPACE_NOT_FOUND', '"nope"'],
    ['stats @skip(if: true) { keys }', 'GRAPHQL_VALIDATION_FAILED', '@skip'],
    ['... { ... @include(if: false) { stats { keys } } }', 'GRAPHQL_VALIDATION_FAILED', '@include'],
  ])('%s is refused', async (field, code, cause) => {
    const { next } = await start(`subscription { ${field} }`);
    expect((await next()).errors).toMatchObject([{ message: expect.stringContaining(cause), extensions: { code } }]);
  });
});

/** Moves the clock until a subscription that is not being read has stopped asking for readings. */
async function advanceUntilStalled(server: InProcess, idleTimers: number) {
  await timersAre(server, idleTimers + 1);
  await eventually(async () => {
    server.runtime.advance(100);
    await setImmediate();
    expect(server.runtime.pendingTimers).toBe(idleTimers);
  });
}

test('a stalled SSE reader has nothing queued for it, and gets a fresh reading when it comes back', async () => {
  const server = await serveInProcess();
  const { socket, text } = await openConnection(server);
  socket.pause().write(rawPost(server, BULKY.replace('{ a', '{ at a'), 'Accept: text/event-stream'));
  await advanceUntilStalled(server, 0);
  server.runtime.advance(3_600_000);
  socket.resume();
  await eventually(() => expect(text()).toContain('"at":"2030-01-01T01:00'));
  expect(text()).not.toContain('"at":"2030-01-01T00:01');
});

test('an SSE reader that stays stalled is dropped', async () => {
  const server = await serveInProcess({ stalledMs: 1000 });
  const { socket } = await openConnection(server);
  socket.pause().write(rawPost(server, BULKY, 'Accept: text/event-stream'));
  await timersAre(server, 1);
  await eventually(() => {
    server.runtime.advance(100);
    expect(server.connectionCount()).toBe(0);
  });
  await timersAre(server, 0);
});

test('a stalled WebSocket reader is dropped when it misses a ping', async () => {
  const server = await serveInProcess();
  const { socket, start } = await openSignedInSocket(server);
  socket.pause();
  start(1, BULKY);
  await advanceUntilStalled(server, 1);
  server.runtime.advance(30_000);
  await timersAre(server, 0);
});

test('a WebSocket that answers pings is kept', async () => {
  const server = await serveInProcess();
  const { socket, send, received } = await openSignedInSocket(server);
  for (let round = 1; round <= 3; round++) {
    const pinged = new Promise((resolve) => socket.once('ping', resolve));
    server.runtime.advance(15_000);
    await pinged;
    send({ type: 'ping' });
    expect(await received('pong', round)).toHaveLength(round);
  }
});

test('readers that vanish leave no timer, even of a subscription whose id was used again', async () => {
  const server = await serveInProcess();
  const query = 'subscription { stats { keys } }';
  const sse = await openConnection(server);
  sse.socket.write(rawPost(server, query, 'Accept: text/event-stream'));
  const ws = await openSignedInSocket(server);
  ws.start(1, query);
  ws.send({ type: 'complete', id: '1' });
  ws.start(1, query);
  await ws.received('next');
  await eventually(() => expect(sse.text()).toContain('event: next'));
  sse.socket.resetAndDestroy();
  ws.socket.terminate();
  await timersAre(server, 0);
});
