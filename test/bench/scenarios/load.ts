import { type Cache, DAY_MS, Ebbcache, fill, keyNumber, Valkey, valueFor } from '../caches';
import type { Plan } from '../measure';
import type { Processes, Server } from '../processes';
import { markdown, median, verdict, whole } from '../report';

const TARGET_RATIO = 2;

interface Contender {
  start(): Promise<{ server: Server; cache: Cache }>;
  name: string;
  emptyMs: number[];
  fullMs: number[];
}

/** How long a restart takes with a snapshot to load. */
export async function load(processes: Processes, { runs, keys }: Plan): Promise<string> {
  const contender = (start: Contender['start']): Contender => ({ start, name: '', emptyMs: [], fullMs: [] });
  const ours = contender(async () => {
    const server = await processes.ebbcache();
    return { server, cache: await new Ebbcache(server).configure({ maxmemory: 0 }) };
  });
  const peer = contender(async () => {
    const server = await processes.valkey();
    return { server, cache: new Valkey(server) };
  });

  /** Both take turns, and each start must hold the keys that it should. */
  async function timeStarts(times: 'emptyMs' | 'fullMs', expectedKeys: number): Promise<void> {
    for (let run = 0; run < runs; run++) {
      for (const each of [ours, peer]) {
        const { server, cache } = await each.start();
        const isWhole =
          (await cache.counts()).keys === expectedKeys &&
          (expectedKeys === 0 || (await cache.get(keyNumber(7))) === valueFor(7, 100));
        if (!isWhole) throw new Error(`${cache.name} did not start with ${expectedKeys} keys.`);
        each.name = cache.name;
        each[times].push(server.startMs);
        await server.stop();
      }
    }
  }

  // The first start makes the database.
  await (await ours.start()).server.stop();
  await timeStarts('emptyMs', 0);
  for (const each of [ours, peer]) {
    const { server, cache } = await each.start();
    await fill(cache, 0, keys, () => DAY_MS);
    if (cache instanceof Valkey) await cache.client.save();
    await server.stop();
  }
  await timeStarts('fullMs', keys);

  const loadMs = ({ emptyMs, fullMs }: Contender): number => median(fullMs) - median(emptyMs);
  const ratio = loadMs(ours) / loadMs(peer);
  const rows = [ours, peer].map((each) => [
    each.name,
    `${whole(median(each.emptyMs))} ms`,
    `${whole(median(each.fullMs))} ms`,
    `${whole(Math.min(...each.fullMs))} to ${whole(Math.max(...each.fullMs))}`,
    `${whole(loadMs(each))} ms`,
  ]);
  return [
    `${whole(keys)} keys of 16 bytes with 100-byte values and a TTL, medians of ${runs} starts`,
    '',
    markdown(['Server', 'Start when empty', 'Start with the keys', 'Lowest to highest', 'Loading'], rows),
    '',
    `Loading takes ${ratio.toFixed(2)}× the time of ${peer.name} ${verdict(`under ${TARGET_RATIO}×`, ratio < TARGET_RATIO)}.`,
    `The whole start takes ${(median(ours.fullMs) / median(peer.fullMs)).toFixed(2)}×.`,
  ].join('\n');
}
