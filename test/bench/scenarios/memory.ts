import { setTimeout } from 'node:timers/promises';
import { type Cache, DAY_MS, Ebbcache, fill, Valkey } from '../caches';
import { type Plan, rssBytes } from '../measure';
import type { Processes } from '../processes';
import { markdown, verdict, whole } from '../report';

const WARM_UP_SHARE = 0.2;

/** How much a warmed server's RSS grows for each key. */
export async function memory(processes: Processes, { keys, seconds }: Plan): Promise<string> {
  async function bytesPerKey(cache: Cache): Promise<number> {
    const settledRss = () => setTimeout(seconds * 1000).then(() => rssBytes(cache.pid));
    await fill(cache, 0, WARM_UP_SHARE * keys, () => DAY_MS);
    await cache.flush();
    const before = await settledRss();
    await fill(cache, 0, keys, () => DAY_MS);
    return ((await settledRss()) - before) / keys;
  }
  const ours = await new Ebbcache(await processes.ebbcache()).configure({ maxmemory: 0 });
  const valkey = new Valkey(await processes.valkey());
  const [ourBytes, theirBytes] = [await bytesPerKey(ours), await bytesPerKey(valkey)];
  const usedBytes = (await ours.counts()).usedMemory / keys;
  const offBy = Math.abs(usedBytes / ourBytes - 1);
  return [
    `${whole(keys)} keys of 16 bytes with 100-byte values and a TTL`,
    '',
    markdown(
      ['Server', 'RSS growth for each key'],
      [
        [ours.name, `${whole(ourBytes)} B`],
        [valkey.name, `${whole(theirBytes)} B`],
      ],
    ),
    '',
    `ebbcache is at ${(ourBytes / theirBytes).toFixed(2)}× ${verdict('under 1×', ourBytes < theirBytes)}.`,
    `usedMemory is ${whole(usedBytes)} B a key, ${(100 * offBy).toFixed(1)}% off ${verdict('15% or less', offBy <= 0.15)}.`,
  ].join('\n');
}
