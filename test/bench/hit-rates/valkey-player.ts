import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { Valkey } from 'iovalkey';

export interface ValkeyRun {
  hitRate: number;
  /** The mean number of keys, from when it was first full. */
  heldKeys: number;
}

const BATCHES_PER_SECOND = 4;
const BATCHES_PER_CORRECTION = 4;
const REPLY_BYTES = ':0\r\n'.length;
const HIT = '1'.charCodeAt(0);

/**
 * Plays keys through an empty Valkey in real time, and steers its `maxmemory` so that it holds `capacity` keys.
 * SETBIT is a read and a fill in one access: it creates a missing key, and its answer tells which happened.
 */
export async function playOnValkey(
  port: number,
  policy: string,
  keys: readonly string[],
  capacity: number,
  requestsPerSecond: number,
): Promise<ValkeyRun> {
  const control = new Valkey({ host: '127.0.0.1', port, retryStrategy: () => null });
  const socket = connect({ host: '127.0.0.1', port, noDelay: true });
  // Valkey counts its clients' buffers as memory, so a small cache gets values that dwarf them.
  const valueBytes = Math.min(8000, Math.max(200, Math.floor(8e6 / capacity)));
  const batchSize = Math.ceil(requestsPerSecond / BATCHES_PER_SECOND);
  const heldCounts: number[] = [];
  let maxmemory = 0;
  let hits = 0;
  try {
    await control.config('SET', 'maxmemory-policy', policy);
    const startMs = performance.now();
    for (let sent = 0, batches = 1; sent < keys.length; batches++) {
      // While it fills, no batch may take it past the capacity.
      const room = maxmemory === 0 ? capacity - (sent - hits) : batchSize;
      const batch = keys.slice(sent, sent + Math.min(batchSize, room));
      hits += await countHits(socket, batch, valueBytes);
      sent += batch.length;
      if (maxmemory === 0 && sent - hits === capacity) {
        maxmemory = Number(/used_memory:(\d+)/.exec(await control.info('memory'))?.[1]);
        await control.config('SET', 'maxmemory', maxmemory);
      } else if (maxmemory > 0 && batches % BATCHES_PER_CORRECTION === 0) {
        const held = await control.dbsize();
        heldCounts.push(held);
        maxmemory += await correctionBytes(control, capacity - held, valueBytes, maxmemory);
        await control.config('SET', 'maxmemory', maxmemory);
      }
      await setTimeout(Math.max(0, startMs + (sent * 1000) / requestsPerSecond - performance.now()));
    }
  } finally {
    socket.destroy();
    control.disconnect();
  }
  return { hitRate: hits / keys.length, heldKeys: heldCounts.reduce((sum, held) => sum + held, 0) / heldCounts.length };
}

/** Half of the error at a time, and nothing more while the room from the last correction is still unused. */
async function correctionBytes(control: Valkey, lackingKeys: number, valueBytes: number, maxmemory: number) {
  if (lackingKeys === 0) return 0;
  const unusedBytes = maxmemory - Number(/used_memory:(\d+)/.exec(await control.info('memory'))?.[1]);
  const wantedBytes = Math.round((lackingKeys * valueBytes) / 2);
  return lackingKeys > 0 && unusedBytes > 2 * wantedBytes + 32 * 1024 ? 0 : wantedBytes;
}

async function countHits(socket: Socket, keys: readonly string[], valueBytes: number): Promise<number> {
  socket.write(keys.map((key) => `SETBIT ${key} ${valueBytes * 8 - 1} 1\r\n`).join(''));
  let replies = Buffer.alloc(0);
  while (replies.length < keys.length * REPLY_BYTES) {
    const chunk: Buffer | null = socket.read();
    if (chunk) replies = Buffer.concat([replies, chunk]);
    else await once(socket, 'readable');
  }
  if (replies.includes('-')) throw new Error(`Valkey refused a request: ${/-.*/.exec(replies.toString())}`);
  return replies.filter((byte) => byte === HIT).length;
}
