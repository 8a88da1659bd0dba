import { expect, test } from 'vitest';
import { eventually, openSignedInSocket, openSocket } from '../../../test/support/websocket';
import { serveInProcess } from './support/in-process';

const DEEP = `${'['.repeat(20_000)}${']'.repeat(20_000)}`;
const EVENTS = 'subscription { keyEvents { events { key } } }';

test('a subscription holds nothing in transit once its item has left', async () => {
  const server = await serveInProcess();
  const { start, received } = await openSignedInSocket(server);
  start(1, `subscription { keyEvents { events { ${Array.from({ length: 50 }, (_, n) => `k${n}: key`).join(' ')} } } }`);
  await received('next');
  server.store.set('k'.repeat(8000), 'v');
  server.runtime.advance(0);
  await received('next', 2);
  await eventually(() => expect(server.transit.used).toBe(0));
});

test.each([
  ['large', JSON.stringify('v'.repeat(100_000))],
  ['deep', DEEP],
])('a subscription with a %s variable is refused, over WebSocket and SSE', async (_name, unused) => {
  const server = await serveInProcess();
  const payload = `{"query":"${EVENTS}","variables":{"unused":${unused}}}`;
  const { socket, received } = await openSignedInSocket(server);
  socket.send(`{"id":"1","type":"subscribe","payload":${payload}}`);
  expect((await received('next'))[0].payload.errors).toMatchObject([{ extensions: { code: 'TOO_LARGE' } }]);
  const headers = { ...server.headers, accept: 'text/event-stream' };
  expect(await (await fetch(`${server.url}/graphql`, { method: 'POST', headers, body: payload })).text()).toContain(
    'TOO_LARGE',
  );
});

test('a ping is answered with its payload, and one that cannot be, or an endless id, closes the socket', async () => {
  const server = await serveInProcess();
  const stranger = await openSocket(server);
  stranger.send({ type: 'ping', payload: { n: 1 } });
  expect(await stranger.received('pong')).toEqual([{ type: 'pong', payload: { n: 1 } }]);
  stranger.socket.send(`{"type":"ping","payload":{"deep":${DEEP}}}`);
  const signedIn = await openSignedInSocket(server);
  signedIn.start('i'.repeat(1001), EVENTS);
  expect([(await stranger.closed).code, (await signedIn.closed).code]).toEqual([4400, 4400]);
});
