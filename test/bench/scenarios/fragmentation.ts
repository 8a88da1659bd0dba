import { setTimeout } from 'node:timers/promises';
import { seededRandom } from '@ebbcache/engine';
import { type Cache, Ebbcache, inBatches, keyNumber, Valkey, valueFor } from '../caches';
import { type Plan, rssBytes } from '../measure';
import type { Processes } from '../processes';
import { markdown, verdict, whole } from '../report';

const TARGET_RATIO = 1.3;
const MB = 1024 * 1024;
/** The target holds for namespaces larger than this. */
const TARGET_FROM_BYTES = 16 * MB;

function write(
  cache: Cache,
  count: number,
  bytesOf: (n: number) => number,
  isPicked = (): boolean => true,
): Promise<void> {
  return inBatches(0, count, (numbers) =>
    cache.setMany(numbers.filter(isPicked).map((n) => ({ key: keyNumber(n), value: valueFor(n, bytesOf(n)) }))),
  );
}

const WORKLOADS: Record<string, (cache: Cache, keys: number, random: () => number) => Promise<void>> = {
  async 'Deleting 90%'(cache, keys, random) {
    await write(cache, keys, () => 200);
    await inBatches(0, keys, (numbers) => cache.del(numbers.filter(() => random() < 0.9).map(keyNumber)));
  },
  async 'Small values to large'(cache, keys, random) {
    await write(cache, keys / 4, () => 300);
    await write(
      cache,
      keys / 4,
      () => 600,
      () => random() < 0.9,
    );
  },
  async 'Churn with mixed sizes'(cache, keys, random) {
    for (const topBits of [14, 13, 12, 12]) {
      await write(
        cache,
        keys / 10,
        () => Math.floor(2 ** (4 + random() * (topBits - 4))),
        () => random() < 0.8,
      );
    }
  },
};

const rssOf = async ({ pid }: Cache): Promise<string> => whole((await rssBytes(pid)) / MB);

/** What defragmenting gives back. Each workload runs with it off, on new processes; then it is turned on. */
export async function fragmentation(processes: Processes, { keys, seconds }: Plan): Promise<string> {
  const rows: string[][] = [];
  let worstRatio = 0;
  for (const [title, workload] of Object.entries(WORKLOADS)) {
    const servers = [await processes.ebbcache(), await processes.valkey()] as const;
    const ours = await new Ebbcache(servers[0]).configure({ maxmemory: 0, activeDefrag: false });
    const valkey = new Valkey(servers[1]);
    const caches = [ours, valkey];
    const rss: string[][] = [[], []];
    const noteRss = (): Promise<number[]> =>
      Promise.all(caches.map(async (cache, index) => rss[index].push(await rssOf(cache))));

    await noteRss();
    for (const cache of caches) await workload(cache, keys, seededRandom(1));
    const before = await ours.counts();
    await noteRss();

    await ours.configure({ activeDefrag: true });
    // Only a build with Valkey's own allocator can. By default it waits for 100 MB of waste, and takes 1% of the time.
    const defragments = await valkey.client
      .call(
        'CONFIG',
        'SET',
        'activedefrag',
        'yes',
        'active-defrag-ignore-bytes',
        '1mb',
        'active-defrag-cycle-min',
        '25',
      )
      .then(
        () => true,
        () => false,
      );
    await setTimeout(seconds * 2000);
    const ratio = (await ours.counts()).fragmentationRatio ?? 0;
    if (before.usedMemory > TARGET_FROM_BYTES) worstRatio = Math.max(worstRatio, ratio);
    await noteRss();

    for (const cache of caches) await cache.flush();
    await setTimeout(seconds * 200);
    await noteRss();
    rows.push(
      [
        title,
        ours.name,
        ...rss[0],
        whole(before.usedMemory / MB),
        `${before.fragmentationRatio?.toFixed(2)} to ${ratio.toFixed(2)}`,
      ],
      ['', `${valkey.name}${defragments ? '' : ', cannot defragment'}`, ...rss[1], '', ''],
    );
    for (const server of servers) await server.stop();
  }
  return [
    `RSS in MiB, with ${seconds * 2} s to defragment`,
    '',
    markdown(
      [
        'Workload',
        'Server',
        'Empty',
        'After the workload',
        'Defragmented',
        'Flushed',
        'usedMemory',
        'fragmentationRatio',
      ],
      rows,
    ),
    '',
    worstRatio === 0
      ? 'No workload left more than 16mb, so the target does not apply.'
      : `The highest ratio left above 16mb is ${worstRatio.toFixed(2)} ${verdict(`under ${TARGET_RATIO}`, worstRatio < TARGET_RATIO)}.`,
  ].join('\n');
}
