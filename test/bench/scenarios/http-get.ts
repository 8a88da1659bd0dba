import { randomUUID } from 'node:crypto';
import { graphqlPost, sendHttpLoad } from '../http-load';
import { type Contender, measure, type Plan } from '../measure';
import type { Processes, Server } from '../processes';
import { comparison, table } from '../report';

const CONNECTIONS = 50;
const KEY_COUNT = 1000;
const VALUE_BYTES = 100;
const TARGET_OVER_YOGA = 5;

const GET = 'query ($key: String!) { get(key: $key) }';
const SET = 'mutation ($key: String!, $value: String!) { set(key: $key, value: $value) }';

export async function httpGet(processes: Processes, plan: Plan): Promise<string> {
  const token = randomUUID();
  const valkey = await processes.valkey();
  const env = { BENCH_TOKEN: token, BENCH_VALKEY_PORT: String(valkey.port) };
  const ours = await filled('ebbcache', token, await processes.ebbcache(token));
  const yoga = await filled(`Yoga + ${valkey.name}`, token, await processes.peer('yoga-valkey', env), valkey);
  const bare = await filled('node:http, no GraphQL', token, await processes.peer('bare-http', env));

  const measurements = await measure([ours, yoga, bare], plan);
  return [
    `get of ${VALUE_BYTES} bytes by POST, ${CONNECTIONS} connections, medians of ${plan.runs} × ${plan.seconds} s`,
    '',
    table(measurements),
    '',
    comparison(measurements, ours, yoga, TARGET_OVER_YOGA),
    comparison(measurements, ours, bare),
  ].join('\n');
}

/** Gives each key a value of its own, so that only a true hit passes for one. */
async function filled(name: string, token: string, front: Server, ...behind: Server[]): Promise<Contender> {
  const entries = Array.from({ length: KEY_COUNT }, (_, id) => ({
    key: `bench:${id}`,
    value: String(id).padEnd(VALUE_BYTES, 'v'),
  }));
  const writes = entries.map((variables) => graphqlPost(token, { query: SET, variables }, { set: true }));
  const reads = entries.map(({ key, value }) => graphqlPost(token, { query: GET, variables: { key } }, { get: value }));
  const target = { port: front.port, connections: CONNECTIONS };
  await sendHttpLoad({ ...target, exchanges: writes }, (sent) => sent < writes.length);
  return {
    name,
    pids: [front, ...behind].map(({ pid }) => pid),
    drive: (goOn, latenciesNs) => sendHttpLoad({ ...target, exchanges: reads }, goOn, latenciesNs),
  };
}
