import { once } from 'node:events';
import { createHistogram } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import { Ebbcache, TOKEN, valueFor } from '../caches';
import { graphqlPost, sendLoad } from '../load';
import type { Plan } from '../measure';
import type { Processes, Server } from '../processes';
import { markdown, median, verdict, whole } from '../report';
import { signedInSocket } from '../socket-load';

const KEYS_PER_SOCKET = 200;
const TARGET_MS = 250;
const PAUSE_MS = 200;
const SET = 'mutation ($value: String!) { set(key: "price", value: $value) }';
const SUBSCRIBE = JSON.stringify({
  id: '1',
  type: 'subscribe',
  payload: { query: 'subscription { entries(keys: ["price"]) { id key value expiresAt } }' },
});

interface Round {
  lastSocketMs: number;
  gets: number;
  slowestGetMs: number;
}

/** One `set`, timed until every socket has its value, while one connection keeps reading another key. */
async function broadcast(server: Server, sockets: WebSocket[], value: string, readerToken: string): Promise<Round> {
  let left = sockets.length;
  let endMs = 0;
  for (const socket of sockets) {
    socket.removeAllListeners('message').on('message', (message: Buffer) => {
      if (!message.includes(value)) return;
      socket.removeAllListeners('message');
      if (--left === 0) endMs = performance.now();
    });
  }
  const latenciesNs = createHistogram();
  const get = graphqlPost(readerToken, { query: '{ get(key: "other") }' }, { get: null });
  const set = graphqlPost(TOKEN, { query: SET, variables: { value } }, { set: true });
  const startMs = performance.now();
  const isWaiting = () => left > 0 && performance.now() - startMs < 100 * TARGET_MS;
  await Promise.all([
    sendLoad({ port: server.port, connections: 1, exchange: () => set }, (sent) => sent < 1),
    sendLoad({ port: server.port, connections: 1, exchange: () => get }, isWaiting, latenciesNs),
  ]);
  if (left > 0) throw new Error(`${left} sockets never got the value.`);
  return { lastSocketMs: endMs - startMs, gets: latenciesNs.count, slowestGetMs: latenciesNs.max / 1e6 };
}

async function measureOn(server: Server, socketCount: number, runs: number, readerToken: string): Promise<Round[]> {
  const sockets: WebSocket[] = [];
  const rounds: Round[] = [];
  try {
    while (sockets.length < socketCount) {
      const { socket } = await signedInSocket(server.port, TOKEN);
      sockets.push(socket.on('error', () => undefined));
      socket.send(SUBSCRIBE);
      await once(socket, 'message');
    }
    while (rounds.length <= runs) {
      await setTimeout(PAUSE_MS);
      rounds.push(await broadcast(server, sockets, valueFor(rounds.length, 100), readerToken));
    }
  } finally {
    for (const socket of sockets) socket.terminate();
  }
  // The first warms up.
  return rounds.slice(1);
}

async function newApiKey(server: Server): Promise<string> {
  const query = 'mutation { createApiKey(name: "reader", access: READ) { secret } }';
  return (await new Ebbcache(server).send<{ secret: string }>(query)).secret;
}

/** How soon one key's new value reaches 5,000 subscribers, each on a connection of its own. */
export async function liveValues(processes: Processes, { keys, runs }: Plan): Promise<string> {
  const socketCount = Math.ceil(keys / KEYS_PER_SOCKET);
  const valkey = await processes.valkey();
  const embedded = await processes.ebbcache();
  const onValkey = await processes.ebbcacheOn(valkey);
  const results: [string, Round[]][] = [
    ['ebbcache', await measureOn(embedded, socketCount, runs, await newApiKey(embedded))],
    [`ebbcache + ${valkey.name}`, await measureOn(onValkey, socketCount, runs, await newApiKey(onValkey))],
    ['ws, no GraphQL', await measureOn(await processes.peer('bare-broadcast'), socketCount, runs, TOKEN)],
  ];
  const medianOf = (rounds: Round[], figure: keyof Round) => median(rounds.map((round) => round[figure]));
  const [oursMs, , bareMs] = results.map(([, rounds]) => medianOf(rounds, 'lastSocketMs'));
  return [
    `100 bytes to ${whole(socketCount)} sockets, medians of ${runs}`,
    '',
    markdown(
      ['Server', 'Until the last has it', 'At worst', '`get`s answered meanwhile', 'Slowest of them'],
      results.map(([name, rounds]) => [
        name,
        `${whole(medianOf(rounds, 'lastSocketMs'))} ms`,
        `${whole(Math.max(...rounds.map(({ lastSocketMs }) => lastSocketMs)))} ms`,
        whole(medianOf(rounds, 'gets')),
        `${whole(medianOf(rounds, 'slowestGetMs'))} ms`,
      ]),
    ),
    '',
    `ebbcache takes ${whole(oursMs)} ms ${verdict(`${TARGET_MS} ms or less`, oursMs <= TARGET_MS)}, ${(oursMs / bareMs).toFixed(2)}× the time of bare ws.`,
  ].join('\n');
}
