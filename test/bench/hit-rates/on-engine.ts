import { type EvictionPolicyName, entryCostBytes } from '@ebbcache/engine';
import { DEFAULT_SETTINGS } from '@ebbcache/store';
import { replay } from '../../../apps/server/src/replay/replay';
import { readTrace } from '../../../apps/server/src/replay/trace';
import { type Cell, requestsPerSecondOf, tracePath } from './cells';

/**
 * The hit rate in each cell. `maxmemory` is what the cell's keys cost under LRU, so a policy that needs memory of its
 * own holds fewer.
 */
export async function measureEngine(
  folder: string,
  cells: Cell[],
  policy: EvictionPolicyName,
  valueBytes: number,
): Promise<number[]> {
  const hitRates: number[] = [];
  for (const cell of cells) {
    console.error(`${policy}, ${valueBytes}-byte values: ${cell.trace} with ${cell.capacity} keys`);
    const settings = { ...DEFAULT_SETTINGS, policy, maxmemory: cell.capacity * entryCostBytes(1, valueBytes) };
    const conditions = { valueBytes, traceRequestsPerSecond: requestsPerSecondOf(cell), seed: 1 };
    const [{ hitRate }] = await replay(readTrace(tracePath(folder, cell.trace)), [settings], conditions);
    hitRates.push(hitRate);
  }
  return hitRates;
}
