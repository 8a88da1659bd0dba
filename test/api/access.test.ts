import { auditServer } from 'graphql-http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openConnection, rawPost } from '../support/http';
import { startServer, type TestServer } from '../support/server';
import { openSocket } from '../support/websocket';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(async () => {
  expect(await server.stop()).toBe(0);
  expect(server.stderr()).not.toContain('failed unexpectedly');
});

const WRITE = 'mutation { set(key: "ran", value: "yes") }';
const request = (init: RequestInit, search = '') => fetch(`${server.url}/graphql${search}`, init);
const post = (headers: Record<string, string>, body: RequestInit['body'] = JSON.stringify({ query: WRITE })) =>
  request({ method: 'POST', headers, body });

async function expectRefusal(response: Response, status: number, code: string, cause: string) {
  expect(response.status).toBe(status);
  expect(await response.json()).toMatchObject({
    errors: [{ message: expect.stringContaining(cause), extensions: { code } }],
  });
  expect(await server.data('{ get(key: "ran") }')).toEqual({ get: null });
}

test("graphql-http's audits all pass, at first sight and once their documents are cached", async () => {
  const fetchFn = (url: string, init: RequestInit = {}) =>
    fetch(url, { ...init, headers: { ...init.headers, authorization: server.headers.authorization } });
  for (let round = 0; round < 3; round++) {
    const results = await auditServer({ url: `${server.url}/graphql`, fetchFn });
    expect(results.length).toBeGreaterThan(50);
    expect(results.flatMap((result) => (result.status === 'ok' ? [] : `${result.name}: ${result.reason}`))).toEqual([]);
  }
});

describe('without the token', () => {
  test.each([
    '',
    'Bearer',
    'Bearer wrong',
    'Bearer a-token-for-tests-onlY',
    'Basic a-token-for-tests-only',
    'Bearer é',
  ])('Authorization: "%s" gets nothing on any transport', async (authorization) => {
    const headers = { 'content-type': 'application/json', ...(authorization && { authorization }) };
    const responses = [
      await post(headers),
      await request({ headers }, '?query={__schema{types{name}}}'),
      await request({ headers: { ...headers, accept: 'text/event-stream' } }, '?query=subscription{stats{keys}}'),
    ];
    for (const response of responses) await expectRefusal(response, 401, 'UNAUTHENTICATED', 'Bearer');
    const { send, closed, messages } = await openSocket(server);
    send({ type: 'connection_init', payload: { authorization } });
    expect([(await closed).code, messages]).toEqual([4403, []]);
  });

  test('a WebSocket that skips the handshake runs nothing', async () => {
    const { start, closed } = await openSocket(server);
    start(1, WRITE);
    expect((await closed).code).toBe(4401);
    expect(await server.data('{ get(key: "ran") }')).toEqual({ get: null });
  });

  test("/healthz and GraphiQL's page answer, and the page runs no query", async () => {
    expect(await (await fetch(`${server.url}/healthz`)).json()).toEqual({ status: 'ok' });
    const page = await request({ headers: { accept: 'text/html,*/*' } }, '?query={stats{keys}}');
    expect(page.headers.get('content-type')).toContain('text/html');
    expect((await page.text()).includes(server.token)).toBe(false);
  });
});

describe('another origin', () => {
  const origin = 'https://elsewhere.example';

  test('is granted no CORS access', async () => {
    const responses = [
      await request({ method: 'OPTIONS', headers: { origin, 'access-control-request-method': 'POST' } }),
      await post({ ...server.headers, origin }, '{"query":"{ stats { keys } }"}'),
      await fetch(`${server.url}/healthz`, { headers: { origin } }),
    ];
    const names = responses.flatMap((response) => [...response.headers.keys()]);
    expect(names.filter((name) => name.startsWith('access-control'))).toEqual([]);
  });

  test('cannot open a WebSocket, as the same origin can', async () => {
    for (const other of [origin, 'null', 'http://127.0.0.1:1']) {
      await expect(openSocket(server, { origin: other })).rejects.toThrow('403');
    }
    await expect(openSocket(server, { origin: server.url })).resolves.toBeDefined();
  });

  test('runs nothing with a form, even a signed one', async () => {
    const form = new FormData();
    form.set('operations', JSON.stringify({ query: WRITE }));
    for (const body of [form, new URLSearchParams({ query: WRITE }), JSON.stringify({ query: WRITE })]) {
      const response = await post({ authorization: server.headers.authorization }, body);
      await expectRefusal(response, 415, 'BAD_REQUEST', 'application/json');
    }
  });
});

describe('a request that cannot be answered runs nothing, and says why', () => {
  test.each([
    ['{"query":', 'not valid JSON'],
    [`[${JSON.stringify({ query: WRITE })}]`, 'one JSON object'],
    [new Uint8Array([0x7b, 0xff, 0x7d]), 'UTF-8'],
    ['{"query":1}', 'string'],
  ])('the body %s', async (body, cause) => expectRefusal(await post(server.headers, body), 400, 'BAD_REQUEST', cause));

  test('another method', async () => {
    await expectRefusal(await request({ method: 'PUT', headers: server.headers }), 405, 'BAD_REQUEST', 'GET and POST');
  });

  test.each(['application/xml', 'application/json; charset=utf-16'])('Accept: %s', async (accept) => {
    await expectRefusal(await post({ ...server.headers, accept }), 406, 'BAD_REQUEST', 'application/json');
  });

  test("a subscription through Apollo's HttpLink", async () => {
    const accept = 'multipart/mixed;boundary="graphql";subscriptionSpec=1.0,application/json';
    const response = await post({ ...server.headers, accept }, '{"query":"subscription { stats { keys } }"}');
    await expectRefusal(response, 406, 'BAD_REQUEST', 'WebSocket');
  });
});

test("an offer to upgrade to HTTP/2, which Java's HttpClient makes by default, is passed over", async () => {
  const { socket, closed } = await openConnection(server);
  const offer = ['Connection: Upgrade, HTTP2-Settings', 'Upgrade: h2c', 'HTTP2-Settings: AAMAAABk'];
  socket.write(rawPost(server, '{ a: __typename }', ...offer));
  await new Promise((resolve) => socket.once('data', resolve));
  socket.write(rawPost(server, '{ b: __typename }', 'Connection: close'));
  expect((await closed).match(/{"data".*?}}/g)).toEqual(['{"data":{"a":"Query"}}', '{"data":{"b":"Query"}}']);
});

test.each([
  ...[
    '/%',
    '/%00',
    '//',
    '/../package.json',
    '/..%2f..%2f..%2fpackage.json',
    '*',
    'http://[',
    'http://a:b/',
    '//a@[#',
    '/graphql?variables=%7B',
  ].map((url) => [`GET ${url}`, 'X: y']),
  [`GET /${'a'.repeat(5000)}`, 'X: y'],
  ['GET /', `X: ${'a'.repeat(70_000)}`],
  ['GET /', 'Range: bytes=999999999-'],
  ['GET /', 'If-Match: "other"'],
  ['POST /graphql', 'Content-Length: -1'],
  ['GET /graphql', 'Connection: Upgrade\r\nUpgrade: websocket\r\nOrigin: ://'],
  ['GET /elsewhere', 'Connection: Upgrade\r\nUpgrade: websocket'],
  ['CONNECT localhost:1', 'X: y'],
])('odd request %# leaves the server running', async (line, header) => {
  const { socket, closed } = await openConnection(server);
  socket.write(`${line} HTTP/1.1\r\nHost: [\r\n${header}\r\nConnection: close\r\n\r\n`);
  expect(await closed).not.toMatch(/^HTTP\/1.1 5|"workspaces"/);
  expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
});
