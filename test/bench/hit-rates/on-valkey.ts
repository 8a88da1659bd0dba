import { Processes } from '../processes';
import { type Cell, readKeys, requestsPerSecondOf } from './cells';
import { playOnValkey, type ValkeyRun } from './valkey-player';

export interface ValkeyCell {
  server: string;
  lru: ValkeyRun;
  lfu: ValkeyRun;
}

/** Two servers for each cell, all side by side, as they mostly wait. */
export async function measureValkey(folder: string, cells: Cell[]): Promise<ValkeyCell[]> {
  const processes = new Processes();
  try {
    const prepared = [];
    let keys: string[] = [];
    for (const [index, cell] of cells.entries()) {
      if (cell.trace !== cells[index - 1]?.trace) keys = await readKeys(folder, cell.trace);
      prepared.push({ cell, keys, forLru: await processes.valkey(), forLfu: await processes.valkey() });
    }
    return await Promise.all(
      prepared.map(async ({ cell, keys, forLru, forLfu }) => {
        const play = (port: number, policy: string) =>
          playOnValkey(port, policy, keys, cell.capacity, requestsPerSecondOf(cell));
        const [lru, lfu] = await Promise.all([play(forLru.port, 'allkeys-lru'), play(forLfu.port, 'allkeys-lfu')]);
        return { server: forLru.name, lru, lfu };
      }),
    );
  } finally {
    await processes.stopAll();
  }
}
