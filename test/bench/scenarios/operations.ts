import { entryCostBytes } from '@ebbcache/engine';
import { Ebbcache, keyNumber, TOKEN, Valkey, valueFor } from '../caches';
import { graphqlPost, inTurn, readRespBody } from '../load';
import { type Contender, measure, type Plan } from '../measure';
import type { Processes } from '../processes';
import { CONNECTIONS, contender, ENTRIES, GET, graphqlReader } from '../readers';
import { comparison, table } from '../report';
import { sendSocketLoad } from '../socket-load';

const SET_WITH_TTL = 'mutation ($key: String!, $value: String!) { set(key: $key, value: $value, ttl: 3600) }';
const GET_MANY = 'query ($keys: [String!]!) { getMany(keys: $keys) }';
const KEYS_PER_GET_MANY = 100;
/** So many more than fit that each has been evicted before its turn comes again. */
const KEYS_TO_SET = 30 * ENTRIES.length;
const ORIGIN = 'https://app.example.com';
/** What Chromium adds to a page's `fetch` of another site. */
const BROWSER_HEADERS = [
  'Connection: keep-alive',
  'sec-ch-ua-platform: "Linux"',
  'User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36',
  'sec-ch-ua: "Chromium";v="140", "Not=A?Brand";v="24"',
  'sec-ch-ua-mobile: ?0',
  'Accept: */*',
  `Origin: ${ORIGIN}`,
  'Sec-Fetch-Site: cross-site',
  'Sec-Fetch-Mode: cors',
  'Sec-Fetch-Dest: empty',
  `Referer: ${ORIGIN}/`,
  'Accept-Encoding: gzip, deflate, br, zstd',
  'Accept-Language: en-US,en;q=0.9',
];

/** The other ways of calling ebbcache, each beside its own `get` over HTTP. */
export async function operations(processes: Processes, plan: Plan): Promise<string> {
  const server = await processes.ebbcache({ env: { EBB_CORS_ORIGINS: ORIGIN } });
  const get = await graphqlReader('`get` over HTTP', server);
  const pageGets = ENTRIES.map(({ key, value }) =>
    graphqlPost(TOKEN, { query: GET, variables: { key } }, { get: value }, BROWSER_HEADERS),
  );
  const page = contender("`get` with a browser's headers", [server], { exchange: inTurn(pageGets) });
  const set = await evictingWriter(processes);

  const batches = Array.from({ length: 1000 }, (_, batch) => {
    const entries = Array.from(
      { length: KEYS_PER_GET_MANY },
      (_, n) => ENTRIES[((batch * 101 + n) * 7919) % ENTRIES.length],
    );
    const variables = { keys: entries.map(({ key }) => key) };
    return graphqlPost(TOKEN, { query: GET_MANY, variables }, { getMany: entries.map(({ value }) => value) });
  });
  const getMany = contender(`\`getMany\` of ${KEYS_PER_GET_MANY} keys`, [server], { exchange: inTurn(batches) });

  const gets = ENTRIES.map(({ key, value }) => ({
    payload: JSON.stringify({ query: GET, variables: { key } }),
    expectedData: JSON.stringify({ get: value }),
  }));
  const target = { port: server.port, token: TOKEN, inFlight: CONNECTIONS, operation: inTurn(gets) };
  const socket: Contender = {
    name: '`get` over one WebSocket',
    pids: [server.pid],
    drive: (goOn, latenciesNs) => sendSocketLoad(target, goOn, latenciesNs),
  };

  const valkey = await processes.valkey();
  await new Valkey(valkey).setMany(ENTRIES);
  const commands = ENTRIES.map(({ key, value }) => ({
    request: Buffer.from(`*2\r\n$3\r\nGET\r\n$${key.length}\r\n${key}\r\n`),
    expectedBody: value,
  }));
  const resp = contender(`${valkey.name}'s GET`, [valkey], { exchange: inTurn(commands), readBody: readRespBody });

  const measurements = await measure([get, page, set, getMany, socket, resp], plan);
  return [
    `100-byte values, ${CONNECTIONS} in flight, medians of ${plan.runs} × ${plan.seconds} s`,
    '',
    table(measurements),
    '',
    comparison(measurements, page, get),
    comparison(measurements, set, get, 0.8),
    `For each key, ${comparison(measurements, getMany, get, 10, KEYS_PER_GET_MANY)}`,
    comparison(measurements, socket, get, 2),
    comparison(measurements, socket, resp, 1),
  ].join('\n');
}

async function evictingWriter(processes: Processes): Promise<Contender> {
  const server = await processes.ebbcache({ ownFolder: true });
  const cache = await new Ebbcache(server).configure({ maxmemory: ENTRIES.length * entryCostBytes(16, 100) });
  await cache.setMany(ENTRIES.map(({ key, value }) => ({ key: key.toUpperCase(), value })));
  // The what-if starts with the first read.
  await cache.get('any');
  const writes = Array.from({ length: KEYS_TO_SET }, (_, n) =>
    graphqlPost(
      TOKEN,
      { query: SET_WITH_TTL, variables: { key: keyNumber(n), value: valueFor(n, 100) } },
      { set: true },
    ),
  );
  let sent = 0;
  const writer = contender('`set` with a TTL, evicting', [server], { exchange: () => writes[sent++ % writes.length] });
  return {
    ...writer,
    async drive(goOn, latenciesNs) {
      await writer.drive(goOn, latenciesNs);
      if ((await cache.counts()).evictedKeys < 0.99 * sent) throw new Error('Not every set evicted.');
    },
  };
}
