import { setTimeout } from 'node:timers/promises';
import { type Cache, DAY_MS, Ebbcache, fill, Valkey } from '../caches';
import type { Plan } from '../measure';
import type { Processes } from '../processes';
import { markdown, verdict, whole } from '../report';

const TARGET_MS = 1000;
const POLL_MS = 5;

interface Watched {
  reclaimed: number;
  afterMs: number;
  slowestAnswerMs: number;
}

/** How soon keys that nobody reads are reclaimed: a few among many, and then very many at once. */
export async function timerExpiry(processes: Processes, { keys, seconds }: Plan): Promise<string> {
  const few = Math.round(keys / 20);
  const rows: string[][] = [];

  async function run(cache: Cache, label: string): Promise<Watched> {
    const fillStartMs = Date.now();
    await fill(cache, 0, keys, () => DAY_MS);
    const msPerKey = (Date.now() - fillStartMs) / keys;

    async function watch(title: string, count: number, giveUpMs: number): Promise<Watched> {
      // Far enough off for the keys to be written first.
      const deadlineMs = Date.now() + Math.ceil(msPerKey * count * 1.5) + 1000;
      const { expiredKeys } = await cache.counts();
      await fill(cache, keys, keys + count, () => deadlineMs - Date.now());
      await setTimeout(deadlineMs - Date.now());
      const seen = { reclaimed: 0, afterMs: 0, slowestAnswerMs: 0 };
      while (seen.reclaimed < count && seen.afterMs < giveUpMs) {
        await setTimeout(POLL_MS);
        const askedAtMs = performance.now();
        seen.reclaimed = (await cache.counts()).expiredKeys - expiredKeys;
        seen.slowestAnswerMs = Math.max(seen.slowestAnswerMs, performance.now() - askedAtMs);
        seen.afterMs = Date.now() - deadlineMs;
      }
      const share = `${((100 * seen.reclaimed) / count).toFixed(1)}%`;
      rows.push([
        title,
        label,
        share,
        `${(seen.afterMs / 1000).toFixed(2)} s`,
        `${seen.slowestAnswerMs.toFixed(0)} ms`,
      ]);
      return seen;
    }

    const amongMany = await watch(`${whole(few)} among ${whole(keys)}`, few, seconds * 1000);
    await cache.flush();
    await watch(`${whole(keys)} at once`, keys, seconds * 12_000);
    return amongMany;
  }

  const ours = await new Ebbcache(await processes.ebbcache()).configure({ maxmemory: 0, expiry: 'TIMER' });
  const { reclaimed, afterMs } = await run(ours, 'ebbcache, TIMER');
  const valkey = new Valkey(await processes.valkey());
  await run(valkey, valkey.name);
  return [
    'keys that share a deadline, and are never read',
    '',
    markdown(['Expiring', 'Server', 'Reclaimed', 'After', 'Slowest answer meanwhile'], rows),
    '',
    `TIMER took ${afterMs} ms for the few ${verdict('all within 1 s', reclaimed === few && afterMs <= TARGET_MS)}.`,
  ].join('\n');
}
