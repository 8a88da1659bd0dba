import { CacheError, type ReplyMeter } from '@ebbcache/commands';
import type { TestValkey } from '../../support/valkey';

/** The reply of one request. */
export function replyOf(maxBytes: number): ReplyMeter {
  const meter = {
    roomBytes: maxBytes,
    reserve(bytes: number) {
      if (bytes > meter.roomBytes) throw new CacheError('TOO_LARGE', 'The reply is full.');
      meter.roomBytes -= bytes;
    },
  };
  return meter;
}

export async function infoOf({ client }: TestValkey, name: string): Promise<number> {
  return Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(await client.info())?.[1]);
}

export const names = (count: number, length = 0): string[] =>
  Array.from({ length: count }, (_, n) => `m${String(n).padStart(7, '0')}`.padEnd(length, '.'));

/** Makes a container of `names(count)` inside the server. A field's value is "v", and ten members share each score. */
export async function fill({ client }: TestValkey, key: string, type: 'HASH' | 'LIST' | 'SET' | 'ZSET', count: number) {
  const call = {
    HASH: "'HSET', KEYS[1], name, 'v'",
    LIST: "'RPUSH', KEYS[1], name",
    SET: "'SADD', KEYS[1], name",
    ZSET: "'ZADD', KEYS[1], math.floor(n / 10), name",
  }[type];
  const script = `for n = tonumber(ARGV[1]), ARGV[2] - 1 do local name = string.format('m%07d', n) redis.call(${call}) end`;
  for (let first = 0; first < count; first += 10_000) {
    await client.eval(script, 1, key, first, Math.min(count, first + 10_000));
  }
}
