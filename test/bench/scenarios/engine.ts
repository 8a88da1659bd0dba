import { seededRandom } from '@ebbcache/engine';
import { LRUCache } from 'lru-cache';
import { keyNumber, valueFor } from '../caches';
import { cpuMicrosEach, freshKeys, newEngine, VALUE } from '../engine-timing';
import type { Plan } from '../measure';
import type { Processes } from '../processes';
import { markdown, median, verdict, whole } from '../report';

const [TARGET_OF_LRU_CACHE, TARGET_SLOWDOWN] = [0.6, 1.5];
/** For each of the plan's seconds. */
const COMMANDS_PER_RUN = 100_000;
/** The plan's million keys of this size take over 4 GiB. */
const LARGE_VALUE_BYTES = 4600;

interface Subject {
  get(key: string): unknown;
  set(key: string, value: string): unknown;
}

/** The median time of a `get` and of a `set` on random keys that it holds, for each subject, which alternate. */
function time(subjects: [Subject, keys: number][], { runs, seconds }: Plan): { get: number; set: number }[] {
  const random = seededRandom(1);
  const times = subjects.map(([subject, keys]) => {
    for (let n = 0; n < keys; n++) subject.set(freshKeys(1, () => n)[0], VALUE);
    return { get: [] as number[], set: [] as number[] };
  });
  for (let run = 0; run <= runs; run++) {
    for (const [index, [subject, keys]] of subjects.entries()) {
      const sample = () => freshKeys(Math.min(keys, seconds * COMMANDS_PER_RUN), () => Math.floor(random() * keys));
      times[index].get.push(cpuMicrosEach(sample(), (key) => subject.get(key) ?? missed(key)));
      times[index].set.push(cpuMicrosEach(sample(), (key) => subject.set(key, VALUE)));
    }
  }
  // The first run was the warm-up.
  return times.map(({ get, set }) => ({ get: median(get.slice(1)), set: median(set.slice(1)) }));
}

function missed(key: string): never {
  throw new Error(`${key} is missing or wrong.`);
}

const micros = ({ get, set }: { get: number; set: number }): string[] =>
  [get, set].map((each) => `${each.toFixed(2)} µs`);

export async function engine(_processes: Processes, plan: Plan): Promise<string> {
  const ours = newEngine({ maxmemory: 0 });
  const [mine, peer] = time(
    [
      [ours, plan.keys],
      [new LRUCache<string, string>({ max: plan.keys }), plan.keys],
    ],
    plan,
  );
  ours.flush();
  return [
    `CPU time of a command on a random one of ${whole(plan.keys)} keys, with no server around it`,
    '',
    markdown(
      ['Cache', '`get`', '`set`'],
      [
        ['The engine', ...micros(mine)],
        ['lru-cache', ...micros(peer)],
      ],
    ),
    '',
    ...(['get', 'set'] as const).map((command) => {
      const ratio = peer[command] / mine[command];
      return `${command} is at ${ratio.toFixed(2)}× of lru-cache's speed ${verdict(`${TARGET_OF_LRU_CACHE}× or more`, ratio >= TARGET_OF_LRU_CACHE)}.`;
    }),
  ].join('\n');
}

/** Whether ten times the keys cost more each, and whether a namespace works past 4 GiB. */
export async function scale(_processes: Processes, plan: Plan): Promise<string> {
  const subjects = [plan.keys, 10 * plan.keys].map(
    (keys) => [newEngine({ maxmemory: 0 }), keys] as [ReturnType<typeof newEngine>, number],
  );
  const [small, large] = time(subjects, plan);
  const rows = subjects.map(([subject, keys], index) => {
    const { usedMemory, reservedMemory } = subject.stats();
    subject.flush();
    return [
      whole(keys),
      `${whole(usedMemory / keys)} B`,
      `${whole(reservedMemory / keys)} B`,
      ...micros([small, large][index]),
    ];
  });
  const slowdown = Math.max(large.get / small.get, large.set / small.set);

  const huge = newEngine({ maxmemory: 0 });
  for (let n = 0; n < plan.keys; n++) huge.set(keyNumber(n), valueFor(n, LARGE_VALUE_BYTES));
  for (let n = 0; n < plan.keys; n++)
    if (String(huge.get(keyNumber(n))) !== valueFor(n, LARGE_VALUE_BYTES)) missed(keyNumber(n));
  const gibibytes = huge.stats().usedMemory / 2 ** 30;
  huge.flush();
  return [
    'the engine at two sizes',
    '',
    markdown(['Keys', 'Used for each', 'Reserved for each', '`get`', '`set`'], rows),
    '',
    `A command takes up to ${slowdown.toFixed(2)}× as long ${verdict(`${TARGET_SLOWDOWN}× or less`, slowdown <= TARGET_SLOWDOWN)}.`,
    `A namespace of ${gibibytes.toFixed(2)} GiB gave back every value.`,
  ].join('\n');
}
