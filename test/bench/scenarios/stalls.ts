import { setTimeout } from 'node:timers/promises';
import { seededRandom } from '@ebbcache/engine';
import { DAY_MS, Ebbcache, keyNumber, TOKEN, valueFor } from '../caches';
import { graphqlPost, sendLoad } from '../load';
import type { Plan } from '../measure';
import type { Processes } from '../processes';
import { markdown, verdict, whole } from '../report';

const [TARGET_P999_MS, TARGET_LONGEST_MS] = [10, 50];
/** Small, so that no request is itself a stall. */
const BATCH = 100;
const SET_MANY = 'mutation ($entries: [EntryInput!]!) { setMany(entries: $entries) }';
const ALL_SET = { setMany: Array(BATCH).fill(true) };

/** The server's event-loop delay during each kind of heavy background work, while a client keeps reading and writing. */
export async function stalls(processes: Processes, plan: Plan): Promise<string> {
  const keys = 5 * plan.keys;
  const server = await processes.ebbcache({ probesLoop: true });
  const cache = await new Ebbcache(server).configure({ maxmemory: 0, activeDefrag: false });
  const random = seededRandom(1);
  const rows: [phase: string, seconds: number, p999Ms: number, longestMs: number][] = [];

  /** Values are log-uniform from 16 bytes to 1 kB. */
  function write(from: number, to: number, ttlMs: () => number): Promise<void> {
    const exchange = (sent: number) => {
      const entries = Array.from({ length: BATCH }, (_, index) => {
        const n = from + sent * BATCH + index;
        return { key: keyNumber(n), value: valueFor(n, Math.floor(16 * 64 ** random())), ttlMs: ttlMs() };
      });
      return graphqlPost(TOKEN, { query: SET_MANY, variables: { entries } }, ALL_SET);
    };
    return sendLoad({ port: server.port, connections: 2, exchange }, (sent) => from + sent * BATCH < to);
  }

  async function phase(name: string, work: () => Promise<unknown>): Promise<void> {
    console.error(name);
    await server.loopDelayMs();
    const startMs = performance.now();
    let isDone = false;
    const traffic = async (): Promise<void> => {
      for (; !isDone; await setTimeout(2)) {
        await cache.get(keyNumber(Math.floor(random() * keys)));
        await cache.setMany([{ key: 'beside', value: 'v' }]);
      }
    };
    const finish = (): void => {
      isDone = true;
    };
    await Promise.all([work().finally(finish), traffic()]);
    rows.push([name, (performance.now() - startMs) / 1000, ...(await server.loopDelayMs())]);
  }

  async function until(isOver: (counts: Awaited<ReturnType<Ebbcache['counts']>>) => boolean): Promise<void> {
    while (!isOver(await cache.counts())) await setTimeout(100);
  }

  // Compiles the documents, which is no part of what is measured.
  await phase('Warming up', () => write(0, keys / 100, () => DAY_MS));
  rows.pop();
  await phase(`Growth to ${whole(keys)} keys`, () => write(0, keys, () => DAY_MS));
  await phase('A snapshot', () => cache.configure({ persistence: 'SNAPSHOT' }));
  await cache.configure({ persistence: 'AOF' });
  await phase('A rewrite of the log', () => cache.send('mutation { save }'));
  await cache.configure({ persistence: 'WARM_RESTART', expiry: 'TIMER' });

  const deadlineMs = Date.now() + 1.5 * (rows[0][1] / 5) * 1000 + 200;
  await write(keys, keys + plan.keys, () => Math.max(1, Math.round(deadlineMs - Date.now())));
  await phase(`${whole(plan.keys)} keys expiring at once`, () => until(({ expiredKeys }) => expiredKeys >= plan.keys));

  const maxmemory = Math.floor((await cache.counts()).usedMemory / 2);
  await phase('Halving maxmemory', () => cache.configure({ maxmemory }));
  await phase('Defragmentation', () =>
    cache
      .configure({ activeDefrag: true })
      .then(() => until(({ fragmentationRatio, usedMemory }) => (fragmentationRatio ?? 0) < 1.1 || usedMemory < 16e6)),
  );
  await phase('A flush', () => cache.flush().then(() => setTimeout(plan.seconds * 1000)));

  const [p999Ms, longestMs] = [Math.max(...rows.map((row) => row[2])), Math.max(...rows.map((row) => row[3]))];
  return [
    'event-loop delay in the server, with values of up to 1 kB',
    '',
    markdown(
      ['During', 'Lasted', 'p99.9', 'Longest'],
      rows.map(([name, seconds, ...delays]) => [
        name,
        `${seconds.toFixed(1)} s`,
        ...delays.map((ms) => `${ms.toFixed(1)} ms`),
      ]),
    ),
    '',
    `The highest p99.9 is ${p999Ms.toFixed(1)} ms ${verdict(`${TARGET_P999_MS} ms or less`, p999Ms <= TARGET_P999_MS)}.`,
    `The longest is ${longestMs.toFixed(1)} ms ${verdict(`${TARGET_LONGEST_MS} ms or less`, longestMs <= TARGET_LONGEST_MS)}.`,
  ].join('\n');
}
