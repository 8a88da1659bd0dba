import { randomBytes } from 'node:crypto';
import { Redis } from 'iovalkey';
import type { Server } from './processes';

export interface Entry {
  key: string;
  value: string;
  ttlMs?: number;
}

/** ebbcache or Valkey, each through its own protocol, for the scenarios that fill a cache and then watch it. */
export interface Cache {
  name: string;
  pid: number;
  setMany(entries: Entry[]): Promise<void>;
  del(keys: string[]): Promise<void>;
  get(key: string): Promise<string | null>;
  flush(): Promise<void>;
  counts(): Promise<{ keys: number; expiredKeys: number }>;
}

export const TOKEN = 'a-token-for-the-benchmark';
export const DAY_MS = 86_400_000;

const BATCH = 2000;
const NOISE = randomBytes(768 * 1024).toString('base64');

/** 16 bytes. */
export const keyNumber = (n: number): string => `key:${String(n).padStart(12, '0')}`;

/** Text that does not compress. */
export function valueFor(n: number, bytes: number): string {
  const start = (n * 7919) % (NOISE.length - bytes);
  return NOISE.slice(start, start + bytes);
}

export async function inBatches(from: number, to: number, send: (numbers: number[]) => Promise<void>): Promise<void> {
  for (let start = from; start < to; start += BATCH) {
    await send(Array.from({ length: Math.min(BATCH, to - start) }, (_, index) => start + index));
  }
}

/** With 100-byte values. `ttlMs` is asked anew for each batch. */
export function fill(cache: Cache, from: number, to: number, ttlMs: () => number): Promise<void> {
  return inBatches(from, to, (numbers) => {
    const batchTtlMs = ttlMs();
    return cache.setMany(numbers.map((n) => ({ key: keyNumber(n), value: valueFor(n, 100), ttlMs: batchTtlMs })));
  });
}

export class Ebbcache implements Cache {
  readonly name = 'ebbcache';
  readonly pid: number;

  constructor(private readonly server: Server) {
    this.pid = server.pid;
  }

  async configure(config: object): Promise<this> {
    await this.send(
      'mutation ($config: NamespaceConfigInput!) { configureNamespace(name: "default", config: $config) { id } }',
      { config },
    );
    return this;
  }

  async setMany(entries: Entry[]): Promise<void> {
    await this.send('mutation ($entries: [EntryInput!]!) { setMany(entries: $entries) }', { entries });
  }

  async del(keys: string[]): Promise<void> {
    await this.send('mutation ($keys: [String!]!) { del(keys: $keys) }', { keys });
  }

  get(key: string): Promise<string | null> {
    return this.send('query ($key: String!) { get(key: $key) }', { key });
  }

  async flush(): Promise<void> {
    await this.send('mutation { flushNamespace(name: "default") }');
  }

  counts(): Promise<{
    keys: number;
    expiredKeys: number;
    evictedKeys: number;
    usedMemory: number;
    fragmentationRatio: number | null;
  }> {
    return this.send('{ stats { keys expiredKeys evictedKeys usedMemory fragmentationRatio } }');
  }

  /** The value of the document's one root field. */
  async send<T>(query: string, variables?: object): Promise<T> {
    const response = await fetch(`http://127.0.0.1:${this.server.port}/graphql`, {
      method: 'POST',
      headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = (await response.json()) as { data: Record<string, T>; errors?: Error[] };
    if (errors) throw new Error(errors[0].message);
    return Object.values(data)[0];
  }
}

export class Valkey implements Cache {
  readonly name: string;
  readonly pid: number;
  readonly client: Redis;

  constructor(server: Server & { name: string }) {
    this.name = server.name;
    this.pid = server.pid;
    // The connection ends with the server.
    this.client = new Redis({ host: '127.0.0.1', port: server.port, retryStrategy: () => null }).on(
      'error',
      () => undefined,
    );
  }

  async setMany(entries: Entry[]): Promise<void> {
    await Promise.all(
      entries.map(({ key, value, ttlMs }) =>
        ttlMs ? this.client.set(key, value, 'PX', ttlMs) : this.client.set(key, value),
      ),
    );
  }

  async del(keys: string[]): Promise<void> {
    if (keys.length > 0) await this.client.del(keys);
  }

  get(key: string): Promise<string | null> {
    return this.client.get(key);
  }

  async flush(): Promise<void> {
    await this.client.flushall('SYNC');
  }

  async counts(): Promise<{ keys: number; expiredKeys: number }> {
    const expiredKeys = Number(/^expired_keys:(\d+)/m.exec(await this.client.info('stats'))?.[1]);
    return { keys: await this.client.dbsize(), expiredKeys };
  }
}
