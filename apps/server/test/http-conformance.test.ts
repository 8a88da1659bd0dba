import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openConnection, rawPost } from '../../../test/support/http';
import { TEST_TOKEN } from '../../../test/support/server';
import { eventually } from '../../../test/support/websocket';
import { type InProcess, serveInProcess } from './support/in-process';
import { REFUSED_ORIGIN, servePlainly, watchNode } from './support/plain-http';

// A short answer is written without Node's response. That leans on parts of Node that it does not document, so these
// tests hold it to the bytes and the timeouts of plain node:http. Run them on each new version of Node.

type Target = Parameters<typeof openConnection>[0];

const VALUES = { a: 'first', b: 'second', wide: 'é→😀', page: 'p'.repeat(16_000), long: 'l'.repeat(100_000) };
const SIGNED = ['Host: localhost', `Authorization: Bearer ${TEST_TOKEN}`, 'Content-Type: application/json'];
const ORIGINS = ['https://app.example', 'https://é.example'];
const FROM_PAGE = `Origin: ${ORIGINS[0]}`;
const POST = 'POST /graphql HTTP/1.1';
const SLOW = 'mutation { configureNamespace(name: "default", config: {}) { name } }';

const message = (lines: string[], body = '') => [...lines, '', body].join('\r\n');
const bodyFor = (key: string) => JSON.stringify({ query: `{ get(key: "${key}") }` });
const lengthOf = (body: string) => `Content-Length: ${body.length}`;
const post = (body: string, ...headers: string[]) => message([POST, ...SIGNED, lengthOf(body), ...headers], body);
const get = (key: string, ...headers: string[]) => post(bodyFor(key), ...headers);
const chunk = (text: string, extension = '') => `${text.length.toString(16)}${extension}\r\n${text}\r\n`;
const chunked = (chunks: string, ...headers: string[]) =>
  message([POST, ...SIGNED, 'Transfer-Encoding: chunked', ...headers], chunks);
const statusesIn = (text: string) => text.match(/(?<=HTTP\/1.1 )\d+/g)?.join(' ') ?? '';

const A = bodyFor('a');
const IN_URL = `GET /graphql?query=${encodeURIComponent('{ get(key: "a") }')} HTTP/1.1`;
const HEALTH = message(['GET /healthz HTTP/1.1', 'Host: localhost']);
const LAST = get('b', 'Connection: close');

/** With the statuses of their answers. */
const KEEPING: [name: string, request: string, statuses: string][] = [
  ['a short value', get('a'), '200'],
  ['a value that is not ASCII', get('wide'), '200'],
  ['a long value', get('long'), '200'],
  ['a page', get('a', FROM_PAGE), '200'],
  ['a page and a long value', get('long', FROM_PAGE), '200'],
  ['a page that is not allowed', get('a', `Origin: ${REFUSED_ORIGIN}`), '200'],
  ['an origin that is not ASCII', get('a', `Origin: ${ORIGINS[1]}`), '200'],
  ['a long body', post(A.padEnd(70_000)), '200'],
  ['a query in the URL', message([IN_URL, ...SIGNED]), '200'],
  ['a GET whose body looks like a request', message([IN_URL, ...SIGNED, lengthOf(HEALTH)], HEALTH), '200'],
  ['another route', HEALTH, '200'],
  ['chunks', chunked(`${chunk(A.slice(0, 9), ';x=y')}${chunk(A.slice(9))}0\r\n\r\n`), '200'],
  ['chunks and a trailer', chunked(`${chunk(A)}0\r\nContent-Length-Hint: 5\r\n\r\n`), '200'],
  ['Expect: 100-continue', get('a', 'Expect: 100-continue'), '100 200'],
  ['another Expect', get('a', 'Expect: nothing'), '417'],
  ['an offer of h2c', get('a', 'Connection: Upgrade', 'Upgrade: h2c'), '200'],
  ['a second Authorization', get('a', 'Authorization: Bearer wrong'), '200'],
  ['many headers', get('a', ...Array.from({ length: 100 }, (_, n) => `X-${n}: ${n}`)), '200'],
  ['HTTP/1.0, kept alive', get('a', 'Connection: keep-alive').replace('1.1', '1.0'), '200'],
  ['an empty line first', `\r\n${get('a')}`, '200'],
];
const CLOSING: typeof KEEPING = [
  ['HTTP/1.0', get('a').replace('1.1', '1.0'), '200'],
  ['no Host', get('a').replace('Host: localhost\r\n', ''), '400'],
  ['two lengths that differ', get('a', 'Content-Length: 3'), '400'],
  ['two lengths that agree', get('a', lengthOf(A)), '400'],
  ['a length, then chunks', get('a', 'Transfer-Encoding: chunked'), '400'],
  ['chunks, then a length', chunked(`${chunk(A)}0\r\n\r\n`, lengthOf(A)), '400'],
  ['a length with a sign', get('a').replace('Length: ', 'Length: +'), '400'],
  ['a space before a colon', get('a').replace('Length:', 'Length :'), '400'],
  ['an unknown transfer coding', chunked(chunk(A)).replace('chunked', 'xchunked'), '400'],
  ['a bad chunk size', chunked(`${chunk(A)}z\r\n\r\n`), '400'],
  ['a bare line feed', get('a').replace('localhost\r\n', 'localhost\n'), '400'],
  ['a carriage return in an origin', get('a', `${FROM_PAGE}\rX: y`), '400'],
  ['a head over the limit', message([POST, ...SIGNED, `X: ${'x'.repeat(65_536)}`]), '431'],
  ['CONNECT', message(['CONNECT localhost:1 HTTP/1.1', 'Host: localhost']), ''],
];

async function serveValues(options?: Parameters<typeof serveInProcess>[0]): Promise<InProcess> {
  const server = await serveInProcess({ corsOrigins: ORIGINS, ...options });
  for (const [key, value] of Object.entries(VALUES)) server.store.set(key, value);
  return server;
}

async function serveBoth(): Promise<[ours: InProcess, plain: Target]> {
  const ours = await serveValues();
  return [ours, await servePlainly(ours)];
}

/** The server is in this process, so it reads and answers within these. */
async function someTurns(): Promise<void> {
  for (let turn = 0; turn < 4; turn++) await setImmediate();
}

/** A connection that has been answered once. */
async function openUsed(target: Target) {
  const connection = await openConnection(target);
  connection.socket.setNoDelay().write(get('a'));
  while (!connection.text().endsWith('}}')) await setImmediate();
  return connection;
}

/** All that the server says until it closes, with each well-formed date made the same. */
async function transcript(target: Target, packets: string[]): Promise<string> {
  const { socket, closed } = await openUsed(target);
  for (const packet of packets) {
    socket.write(packet, 'latin1');
    await someTurns();
  }
  return (await closed).replace(/Date: \w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT/g, 'Date: now');
}

async function expectSame([ours, plain]: Target[], packets: string[]): Promise<string> {
  const text = await transcript(ours, packets);
  expect(text).toBe(await transcript(plain, packets));
  return statusesIn(text);
}

describe('the same bytes as node:http', () => {
  test.for(KEEPING)('for %s, alone and pipelined', async ([, request, statuses]) => {
    const servers = await serveBoth();
    expect(await expectSame(servers, [request, get('b'), LAST])).toBe(`200 ${statuses} 200 200`);
    // What follows an offer to upgrade, in its packet, is not parsed.
    const packets = [get('b') + request, request, get('a') + LAST];
    expect(await expectSame(servers, packets)).toBe(`200 200 ${statuses} ${statuses} 200 200`);
  });

  test.for(CLOSING)('for %s, alone and behind another request', async ([, request, statuses]) => {
    const servers = await serveBoth();
    expect(await expectSame(servers, [request, LAST])).toBe(`200 ${statuses}`.trim());
    await expectSame(servers, [get('b') + request, LAST]);
  });

  test('for requests that are cut at any byte', async () => {
    const servers = await serveBoth();
    const bytes = get('a') + chunked(`${chunk(A)}0\r\n\r\n`);
    await expectSame(servers, [...bytes, LAST]);
    for (let cut = 1; cut < bytes.length; cut++)
      await expectSame(servers, [bytes.slice(0, cut), bytes.slice(cut), LAST]);
  });

  test('for any mix of requests, in any packets', async () => {
    const servers = await serveBoth();
    const mixable = KEEPING.map(([, request]) => request).filter((request) => !request.includes('Upgrade'));
    const requests = fc.array(fc.constantFrom(...mixable), { minLength: 1, maxLength: 6 });
    const property = fc.asyncProperty(requests, fc.array(fc.nat(), { maxLength: 8 }), async (some, places) => {
      const bytes = some.join('') + LAST;
      const cuts = [0, ...places.map((place) => place % bytes.length).sort((a, b) => a - b)];
      await expectSame(
        servers,
        cuts.map((cut, index) => bytes.slice(cut, cuts[index + 1])),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test('for a client that ends its side after a whole request', async () => {
    for (const target of await serveBoth()) {
      const { socket, closed } = await openUsed(target);
      socket.end(get('b'));
      expect(await closed).toMatch(/"second"}}$/);
    }
  });

  test('for a client that ends its side in the middle of a body', async () => {
    for (const target of await serveBoth()) {
      const { socket, closed } = await openUsed(target);
      socket.end(get('a').slice(0, -3));
      expect(statusesIn(await closed)).toBe('200 400');
    }
  });
});

test('a short answer needs no response of Node, and leaves no request behind', async () => {
  const server = await serveValues();
  const seen = watchNode();
  const { socket, text } = await openUsed(server);
  expect([seen.responseCount, seen.sockets[0]]).toMatchObject([0, { parser: { incoming: null } }]);
  socket.write(get('long'));
  await eventually(() => expect(text()).toMatch(/l"}}$/));
  await eventually(() =>
    expect([seen.responseCount, seen.sockets[0]]).toMatchObject([1, { parser: { incoming: null } }]),
  );
  socket.write(get('b', FROM_PAGE));
  await eventually(() => expect(text()).toMatch(/allow-origin.*second/s));
  expect(seen.responseCount).toBe(1);
});

test('a WebSocket opens on a connection that has been answered', async () => {
  const server = await serveValues();
  const seen = watchNode();
  const { socket, text } = await openUsed(server);
  const offer = ['Connection: Upgrade', 'Upgrade: websocket', 'Sec-WebSocket-Protocol: graphql-transport-ws'];
  const key = ['Sec-WebSocket-Version: 13', `Sec-WebSocket-Key: ${'A'.repeat(22)}==`];
  const ping = '{"type":"ping"}';
  socket.write(message(['GET /graphql HTTP/1.1', 'Host: localhost', ...offer, ...key]));
  socket.write(`\x81${String.fromCharCode(0x80 + ping.length)}\0\0\0\0${ping}`, 'latin1');
  await eventually(() => expect(text()).toContain('{"type":"pong"}'));
  expect([statusesIn(text()), seen.sockets[0].timeout, server.connectionCount()]).toEqual(['200 101', 0, 0]);
  socket.destroy();
});

test('a request that is held back when draining starts gets the last answer of its connection', async () => {
  const server = await serveValues();
  const seen = watchNode();
  const { socket, closed } = await openUsed(server);
  const release = server.database.hold();
  socket.write(rawPost(server, SLOW));
  await eventually(() => expect(server.database.writeCount).toBe(2));
  expect(seen.responseCount).toBe(0);
  const stopped = server.stop();
  await someTurns();
  release();
  expect(await closed).toMatch(/connection: close\r\n.*"name":"default"}}}$/s);
  await stopped;
});

describe('timeouts', () => {
  test('are those of node:http while idle, and while a response is under way', async () => {
    const seen = watchNode();
    const timeouts: unknown[][] = [];
    for (const target of await serveBoth()) {
      const { socket, text } = await openUsed(target);
      const [accepted] = seen.sockets.slice(-1);
      const idle = accepted.timeout;
      socket.write(get('b', 'Expect: 100-continue').slice(0, -1));
      await eventually(() => expect(text()).toContain('100 Continue'));
      const busy = accepted.timeout;
      socket.write('}');
      await eventually(() => expect(text()).toContain('second'));
      timeouts.push([idle, busy, accepted.timeout]);
    }
    expect(timeouts[0]).toEqual(timeouts[1]);
  });

  test('an answer that took longer than the idle timeout starts it anew', async () => {
    const server = await serveValues({ keepAliveSeconds: 1 });
    const { socket, closed } = await openUsed(server);
    const release = server.database.hold();
    socket.write(rawPost(server, SLOW));
    await eventually(() => expect(server.database.writeCount).toBe(2));
    await (await openUsed(server)).closed;
    release();
    expect(statusesIn(await closed)).toBe('200 200');
  });
});

describe('a client that takes none of its short answers', () => {
  /** Asks for one at a time, until the system has no room for the whole of one. */
  async function fillUp(server: InProcess) {
    const seen = watchNode();
    const connection = await openUsed(server);
    connection.socket.pause();
    let count = 0;
    for (; seen.sockets[0].writableLength === 0; count++) {
      connection.socket.write(get('page'));
      while (server.store.stats().hits < count + 2) await setImmediate();
      await someTurns();
    }
    expect(seen.responseCount).toBe(0);
    return { ...connection, count, accepted: seen.sockets[0] };
  }
  const pagesIn = (text: string) => text.split(`\r\n\r\n{"data":{"get":"${VALUES.page}"}}`).length - 1;

  test('has no more run for it, and gets all whole and in order once it reads', async () => {
    const server = await serveValues();
    const { socket, closed, count } = await fillUp(server);
    for (const request of [...Array(20).fill(get('page')), LAST]) {
      socket.write(request);
      await someTurns();
    }
    expect(server.store.stats().hits).toBeLessThan(count + 10);
    socket.resume();
    expect(pagesIn(await closed)).toBe(count + 20);
    expect(await closed).toMatch(/"second"}}$/);
  });

  test('has the timeout of a stalled client until it has caught up', async () => {
    const { socket, accepted } = await fillUp(await serveValues());
    expect(accepted.timeout).toBe(30_000);
    socket.resume();
    await eventually(() => expect(accepted.timeout).toBe(66_000));
  });

  test('is dropped in the end', async () => {
    const server = await serveValues({ stalledMs: 1000 });
    await fillUp(server);
    await eventually(() => expect(server.connectionCount()).toBe(0));
  });

  test('gets the last one whole from a server that is stopping', async () => {
    const server = await serveValues();
    const { socket, closed, count } = await fillUp(server);
    const stopped = server.stop();
    socket.resume();
    expect(pagesIn(await closed)).toBe(count);
    await stopped;
  });
});

// The end of each test checks that nothing is held.
describe('a client that leaves', () => {
  test.for([
    ['short', SLOW],
    ['long', `${SLOW.slice(0, -1)} get(key: "long") }`],
  ])('before its %s answer is made', async ([, query]) => {
    const server = await serveValues();
    const { socket } = await openUsed(server);
    const release = server.database.hold();
    socket.write(rawPost(server, query));
    await eventually(() => expect(server.database.writeCount).toBe(2));
    socket.destroy();
    await eventually(() => expect(server.connectionCount()).toBe(0));
    release();
    await eventually(() => expect(server.services.accounts.server.heap.used).toBe(0));
    expect(server.store.stats().hits).toBe(query === SLOW ? 1 : 2);
  });

  test('in the middle of a long body', async () => {
    const server = await serveValues();
    const { socket } = await openUsed(server);
    socket.write(post(A.padEnd(200_000)).slice(0, -1));
    await eventually(() => expect(server.transit.used).toBeGreaterThan(0));
    socket.resetAndDestroy();
    await eventually(() => expect(server.transit.used).toBe(0));
  });
});
