import type { ContainerType } from '@ebbcache/commands';
import { seededRandom } from '@ebbcache/engine';
import { newEngine } from '../engine-timing';
import type { Plan } from '../measure';
import type { Processes } from '../processes';
import { markdown, median, whole } from '../report';

const SMALL = 1000;
const PAIRS_PER_SECOND_OF_PLAN = 5000;

/** What one member's write costs in the engine as its container grows. Over HTTP, the request would hide it. */
export async function containers(_processes: Processes, { runs, seconds, keys }: Plan): Promise<string> {
  const large = Math.max(SMALL, Math.round(keys / 10));
  const pairs = seconds * PAIRS_PER_SECOND_OF_PLAN;
  const rows = (['HASH', 'LIST', 'SET', 'ZSET'] as const).map((type) => {
    const samples = Array.from({ length: runs }, () => [SMALL, large].map((size) => timeWrites(type, size, pairs)));
    const [smallUs, largeUs] = [0, 1].map((size) => median(samples.map((run) => run[size].writeUs)));
    const delUs = median(samples.map((run) => run[1].delUs));
    return [
      type,
      `${smallUs.toFixed(1)} µs`,
      `${largeUs.toFixed(1)} µs`,
      `${(largeUs / smallUs).toFixed(2)}×`,
      `${whole(delUs)} µs`,
    ];
  });
  return [
    `adding or removing one member, in the engine, medians of ${runs} × ${whole(pairs * 2)} writes`,
    '',
    markdown(['Type', `At ${whole(SMALL)} members`, `At ${whole(large)}`, 'Ratio', 'Deleting the large key'], rows),
  ].join('\n');
}

function timeWrites(type: ContainerType, size: number, pairs: number): { writeUs: number; delUs: number } {
  const random = seededRandom(1);
  const engine = newEngine({});
  const key = 'k';
  const name = (n: number): string => `member:${n}`;
  const { add, remove, count } = {
    HASH: {
      add: (n: number) => engine.run('hset', { key, fields: [{ field: name(n), value: 'a value' }] }),
      remove: (n: number) => engine.run('hdel', { key, fields: [name(n)] }),
      count: 'hlen' as const,
    },
    LIST: {
      add: (n: number) => engine.run('rpush', { key, values: [name(n)] }),
      remove: () => engine.run('lpop', { key }),
      count: 'llen' as const,
    },
    SET: {
      add: (n: number) => engine.run('sadd', { key, members: [name(n)] }),
      remove: (n: number) => engine.run('srem', { key, members: [name(n)] }),
      count: 'scard' as const,
    },
    ZSET: {
      add: (n: number) => engine.run('zadd', { key, members: [{ member: name(n), score: random() }] }),
      remove: (n: number) => engine.run('zrem', { key, members: [name(n)] }),
      count: 'zcard' as const,
    },
  }[type];

  for (let n = 0; n < size; n++) add(n);
  const startMs = performance.now();
  for (let n = 0; n < pairs; n++) {
    add(size + n);
    remove(n);
  }
  const writtenMs = performance.now();
  if (engine.run(count, { key }) !== size) throw new Error(`The ${type} has lost or gained members.`);
  const deletingMs = performance.now();
  engine.run('del', { keys: [key] });
  return { writeUs: ((writtenMs - startMs) * 1000) / (pairs * 2), delUs: (performance.now() - deletingMs) * 1000 };
}
