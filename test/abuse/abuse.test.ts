import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { rssBytes } from '../bench/measure';
import { startServer, type TestServer } from '../support/server';
import { eventually, openSignedInSocket } from '../support/websocket';

const MIB = 1024 * 1024;
/** Unbounded, most cases would take more than this. */
const MAX_RSS_BYTES = 1500 * MIB;
const GET_MANY = 'query ($keys: [String!]!) { getMany(keys: $keys) }';

let server: TestServer;
beforeAll(async () => {
  server = await startServer({
    env: { NODE_OPTIONS: '--max-old-space-size=256' },
    args: ['--memory-ceiling', '256mb'],
  });
  await server.data(
    'mutation ($value: String!) { set(key: "big", value: $value) small: set(key: "small", value: "v") }',
    {
      value: 'v'.repeat(MIB),
    },
  );
});
afterAll(() => server.stop());

// Once the abusers have left, all that they held is free again.
afterEach(async () => {
  await expectServed();
  for (const socket of sockets.splice(0)) socket.destroy();
  await eventually(async () => {
    expect((await server.send(GET_MANY, { keys: Array(60).fill('big') })).errors).toBeUndefined();
  });
  expect(server.stderr()).toBe('');
});

async function expectServed() {
  expect(await server.data('{ get(key: "small") }')).toEqual({ get: 'v' });
  expect(await rssBytes(Number(server.child.pid))).toBeLessThan(MAX_RSS_BYTES);
}

async function expectLargeReadRefused() {
  const { errors } = await server.send(GET_MANY, { keys: Array(60).fill('big') });
  expect(errors).toMatchObject([
    { message: expect.stringContaining('MiB of large requests and replies'), extensions: { code: 'RATE_LIMITED' } },
  ]);
  await expectServed();
}

const sockets: Socket[] = [];
async function open(): Promise<Socket> {
  const socket = connect(server.port, '127.0.0.1').on('error', () => undefined);
  sockets.push(socket);
  await once(socket, 'connect');
  return socket;
}

const head = (bodyBytes: number) =>
  `POST /graphql HTTP/1.1\r\nhost: x\r\nauthorization: Bearer ${server.token}\r\ncontent-type: application/json\r\ncontent-length: ${bodyBytes}\r\n\r\n`;
const times = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));

/** Takes one step after another for as long as the work goes on. */
async function repeatDuring(work: Promise<unknown>, step: () => Promise<unknown>): Promise<void> {
  let isDone = false;
  const finish = () => {
    isDone = true;
  };
  work.then(finish, finish);
  while (!isDone) await step();
}

test('many small queries that each ask for gigabytes are all refused', async () => {
  const answers = Promise.all(times(30, () => server.send(GET_MANY, { keys: Array(10_000).fill('big') })));
  await repeatDuring(answers, expectServed);
  // Those that find the others holding all that their credential may are told to try again.
  for (const { errors } of await answers) expect(errors?.[0].extensions?.code).toMatch(/^(TOO_LARGE|RATE_LIMITED)$/);
});

test('readers that never read hold only so much, and then large reads are refused and small ones served', async () => {
  const body = JSON.stringify({ query: GET_MANY, variables: { keys: Array(60).fill('big') } });
  for (let reader = 0; reader < 60; reader++) {
    const socket = await open();
    socket.write(head(body.length) + body);
    await once(socket, 'readable');
  }
  await expectLargeReadRefused();
});

test('so do WebSockets that never read', async () => {
  const deaf = [];
  for (let reader = 0; reader < 80; reader++) {
    const { socket, start } = await openSignedInSocket(server);
    socket.pause();
    for (let id = 0; id < 20; id++) start(id, '{ get(key: "big") }');
    deaf.push(socket);
  }
  await eventually(expectLargeReadRefused);
  for (const socket of deaf) socket.terminate();
});

test('huge bodies that never end hold only so much, and the rest are refused', async () => {
  const almostAll = Buffer.alloc(31 * MIB, ' ');
  const refusals: string[] = [];
  for (let sender = 0; sender < 80; sender++) {
    const socket = await open();
    socket.on('data', (bytes) => refusals.push(String(bytes))).write(head(32 * MIB));
    await new Promise((resolve) => socket.write(almostAll, resolve));
  }
  await eventually(() =>
    expect(refusals.filter((text) => /^HTTP\/1.1 429 .*large requests/s.test(text)).length).toBeGreaterThan(60),
  );
});

test('a flood of connections with no credential is bounded, and shuts nobody out', async () => {
  const signedIn = await openSignedInSocket(server);
  let closedCount = 0;
  for (let stranger = 0; stranger < 3000; stranger++) {
    const socket = await open();
    socket.once('close', () => closedCount++).write(`GET /graphql HTTP/1.1\r\nx: ${'x'.repeat(60_000)}`);
    socket.resume();
  }
  await eventually(() => expect(closedCount).toBeGreaterThanOrEqual(3000 - 2048));
  signedIn.start(1, '{ get(key: "small") }');
  expect(await signedIn.received('next')).toMatchObject([{ payload: { data: { get: 'v' } } }]);
});

test.each([
  ['a million lookups', 'query ($keys: [String!]!)', 'getMany(keys: $keys)', 100, { keys: times(10_000, String) }],
  [
    '300 MiB of writes',
    'mutation ($value: String!)',
    'set(key: "again", value: $value)',
    300,
    { value: 'é'.repeat(MIB / 2) },
  ],
  [
    'pathological globs',
    'query ($pattern: String!)',
    'keys(pattern: $pattern) { nodes { key } }',
    10,
    { pattern: `*${'a'.repeat(4000)}b*` },
  ],
])(
  'others are served during a request that is within every limit and takes long: %s',
  async (_name, opening, field, count, variables) => {
    await server.data('mutation ($key: String!) { set(key: $key, value: "") }', { key: 'a'.repeat(8192) });
    onTestFinished(() =>
      server.data('mutation ($key: String!) { del(keys: [$key, "again"]) }', { key: 'a'.repeat(8192) }),
    );
    // The request reads another client's counter before and after its work.
    const counter = 'entry(key: "counter") { value }';
    const work = times(count, (n) => `f${n}: ${field}`).join(' ');
    const answer = server.data(`${opening} { first: ${counter} ${work} last: ${counter} }`, variables);
    await Promise.all([
      repeatDuring(answer, () => server.data('mutation { incr(key: "counter") }')),
      repeatDuring(answer, expectServed),
    ]);
    const { first, last } = await answer;
    expect(Number(last.value)).toBeGreaterThan(Number(first.value));
  },
);
