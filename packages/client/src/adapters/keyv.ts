import type { Client } from '../types.js';
import { storeFor } from './store-for.js';

const VALUES_PER_STEP = 64;

export interface KeyvStoreOptions {
  /** Begins every key. The default is `keyv:`. */
  prefix?: string;
}

/** Keyv's `KeyvStoreAdapter`. Keyv builds `has` and the commands on many keys from these, and the client batches them. */
export interface KeyvStore {
  opts: object;
  /** Keyv sets this. It is a part of the key, and not an ebbcache namespace. */
  namespace?: string | undefined;
  get<Value>(key: string): Promise<Value | undefined>;
  /** `ttl` is in milliseconds. */
  set(key: string, value: string, ttl?: number): Promise<void>;
  delete(key: string): Promise<boolean>;
  clear(): Promise<void>;
  iterator<Value>(): AsyncGenerator<(string | Awaited<Value>)[], void>;
  on(): KeyvStore;
}

/** A store for one `Keyv`. Failures reject, and Keyv's own options decide what becomes of them. */
export function createKeyvStore(client: Client, { prefix = 'keyv:' }: KeyvStoreOptions = {}): KeyvStore {
  // Keyv's own prefix can be turned off. Encoding keeps the namespace "a" apart from "a:b".
  const scope = (): string => `${prefix}${encodeURIComponent(store.namespace ?? '')}:`;

  async function* entriesOf(keys: string[], scopeLength: number) {
    const values = await Promise.all(keys.map((key) => client.get(key)));
    for (const [index, value] of values.entries()) if (value !== null) yield [keys[index].slice(scopeLength), value];
  }

  const store: KeyvStore = {
    // Keyv 5 offers `iterator` only over the dialects that it knows.
    opts: { dialect: 'redis' },
    get: async <Value>(key: string) => ((await client.get(scope() + key)) ?? undefined) as Value | undefined,
    // The scope is also a tag, which lets `clear` be one command.
    set: (key, value, ttl) => storeFor(client, scope() + key, value, ttl, [scope()]),
    delete: async (key) => (await client.del(scope() + key)) > 0,
    async clear() {
      await client.invalidate(scope());
    },
    async *iterator() {
      const start = scope();
      const keys: string[] = [];
      for await (const key of client.keys(`${start.replace(/[*?[\]\\]/g, '\\$&')}*`)) {
        if (keys.push(key) === VALUES_PER_STEP) yield* entriesOf(keys.splice(0), start.length);
      }
      yield* entriesOf(keys, start.length);
    },
    on: () => store,
  };
  return store;
}
