import { Ebbcache, inBatches, keyNumber, Valkey, valueFor } from '../caches';
import { inTurn } from '../load';
import { measure, type Plan } from '../measure';
import type { Processes } from '../processes';
import { contender, ENTRIES, GET_EXCHANGES } from '../readers';
import { comparison, markdown, mebibytes, table, whole } from '../report';

const SET_MANY = 'mutation ($entries: [EntryInput!]!) { setMany(entries: $entries) }';
const PARTS = 5;

const WORKLOADS = {
  'New keys with a TTL of 1 s': (n: number) => ({ key: keyNumber(n), ttlMs: 1000 }),
  '10,000 keys with no TTL, overwritten': (n: number) => ({ key: keyNumber(n % 10_000) }),
};

export async function backendTags(processes: Processes, plan: Plan): Promise<string> {
  const reader = async (name: string, tagsOf: (n: number) => string[]) => {
    const valkey = await processes.valkey();
    const node = await processes.ebbcacheOn(valkey);
    const entries = ENTRIES.map((entry, n) => ({ ...entry, tags: tagsOf(n) }));
    await new Ebbcache(node).send(SET_MANY, { entries });
    return contender(name, [node, valkey], { exchange: inTurn(GET_EXCHANGES) });
  };
  const plain = await reader('get of a plain value', () => []);
  const tagged = await reader('get of a value with two tags', (n) => [`item:${n}`, 'all']);
  const measurements = await measure([plain, tagged], plan);

  const rows: string[][] = [];
  for (const [name, entryOf] of Object.entries(WORKLOADS)) rows.push([name, ...(await grow(processes, plan, entryOf))]);
  const parts = Array.from({ length: PARTS }, (_, part) => `To ${whole(((part + 1) * plan.keys) / PARTS)}`);
  return [
    `tags on a backend, medians of ${plan.runs} × ${plan.seconds} s`,
    '',
    table(measurements),
    '',
    comparison(measurements, tagged, plain, 0.5),
    '',
    markdown(['Writes', ...parts, 'Writes a second'], rows),
  ].join('\n');
}

/** Each write has a tag of its own, and nothing is evicted. Gives the backend's most memory in each part, and the rate. */
async function grow(processes: Processes, { keys }: Plan, entryOf: (n: number) => object): Promise<string[]> {
  const server = await processes.valkey();
  const cache = new Ebbcache(await processes.ebbcacheOn(server));
  const { client } = new Valkey(server);
  const peaks = Array<number>(PARTS).fill(0);
  const startMs = performance.now();
  for (const part of peaks.keys()) {
    await inBatches(Math.floor((part * keys) / PARTS), Math.floor(((part + 1) * keys) / PARTS), async (numbers) => {
      const entries = numbers.map((n) => ({ ...entryOf(n), value: valueFor(n, 100), tags: [`tag:${n}`] }));
      await cache.send(SET_MANY, { entries });
      peaks[part] = Math.max(peaks[part], Number(/^used_memory:(\d+)/m.exec(await client.info('memory'))?.[1]));
    });
  }
  client.disconnect();
  return [...peaks.map(mebibytes), whole((keys * 1000) / (performance.now() - startMs))];
}
