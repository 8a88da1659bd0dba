import type { CommandArguments, EntryInput, ScoredMemberInput } from './command-table.js';
import type { EbbcacheError } from './errors.js';

export type { EntryInput };

/** A command's arguments, but for those that its method takes by position. */
type OptionsOf<Name extends keyof CommandArguments, Positional extends string = 'key'> = Omit<
  CommandArguments[Name],
  Positional
>;

export interface ClientOptions {
  /** The GraphQL endpoint, such as `https://cache.example.com/graphql`. */
  url: string | URL;
  /** An API key or a token. A function is called for the first request, and again when the server refuses its token. */
  token: string | (() => string | Promise<string>);
  /** By default the credential's namespace if it has exactly one, or else `default`. */
  namespace?: string;
  /** How long a call may take, from when it is made. The default is 5000. */
  timeoutMs?: number;
  /** Hears of failures that reject no call, such as those that `getOrSet` works around. The default logs a warning. */
  onError?(error: unknown): void;
}

/** At most one of these. As text, `expiresAt` is ISO 8601 with an offset. */
export interface Expiry extends OptionsOf<'expire', 'key' | 'when'> {}

export interface SetOptions extends OptionsOf<'set', 'key' | 'value'> {}

export interface ExpireOptions extends OptionsOf<'expire'> {}

export interface Entry {
  key: string;
  value: string | null;
  expiresAt: string | null;
}

export interface KeyInfo {
  key: string;
  type: 'STRING' | 'HASH' | 'LIST' | 'SET' | 'ZSET';
  bytes: number;
  expiresAt: string | null;
  idleMs: number | null;
  frequency: number | null;
  tags: string[];
}

export interface PageInfo {
  hasNextPage: boolean;
  endCursor: string | null;
}

export interface PeekOptions extends OptionsOf<'peek', 'key' | 'after'> {
  /** The `endCursor` of the page before. */
  after?: string | null;
}

export interface KeyContent {
  info: KeyInfo;
  /** A string's bytes, or a container's members, in all. */
  length: number;
  /** Up to 64 KiB of a string. Null for a container. */
  value: string | null;
  /** Null for a string. Only a hash's have a value, and only a sorted set's a score. */
  members: { name: string; value: string | null; score: number | null }[] | null;
  pageInfo: PageInfo;
}

export interface ScoredMember extends ScoredMemberInput {}

/** `leaseMs` is how long the caller may compute, and `waitMs` how long it waits while another does. */
export interface ClaimOptions extends OptionsOf<'claim'> {}

/** With a lease: compute, then `set` with it. With neither field: another caller is computing. */
export interface Claim {
  value: string | null;
  lease: string | null;
}

export interface GetOrSetOptions
  extends Pick<SetOptions, 'ttl' | 'ttlMs' | 'persist' | 'jitter' | 'tags' | 'refreshAfter'>,
    Pick<ClaimOptions, 'leaseMs'> {}

export interface Grant {
  /** By default the client's. */
  namespace?: string;
  /** By default every key. */
  prefix?: string;
  /** By default `READ`. */
  access?: 'READ' | 'WRITE';
}

export interface Stats {
  namespace: string;
  at: string;
  since: string;
  keys: number;
  keysWithTtl: number;
  usedMemory: number;
  maxmemory: number;
  unreclaimedMemory: number | null;
  reservedMemory: number;
  fragmentationRatio: number | null;
  hits: number;
  misses: number;
  hitRate: number | null;
  expiredKeys: number;
  evictedKeys: number;
  rejectedWrites: number;
  expiredPerSecond: number;
  evictedPerSecond: number;
  opsPerSecond: number;
}

export interface KeyEvent {
  kind: 'WRITTEN' | 'DELETED' | 'EXPIRED' | 'EVICTED' | 'INVALIDATED' | 'FLUSHED';
  /** Null for `FLUSHED`. */
  key: string | null;
  at: string;
}

export interface KeyEventBatch {
  events: KeyEvent[];
  cursor: string;
  /** True when events before this batch were lost: read again what matters. */
  gap: boolean;
}

export interface LiveOptions {
  /** Hears of each lost connection, and of the error that ends the watch. The default is the client's `onError`. */
  onError?(error: EbbcacheError, willRetry: boolean): void;
}

/** `pattern` is a glob, and `after` the cursor of an earlier batch. */
export interface WatchOptions extends LiveOptions, OptionsOf<'keyEvents'> {}

export interface WatchStatsOptions extends LiveOptions {
  /** 100 or more. The default is 1000. */
  intervalMs?: number;
}

/** Each command is the API's field of the same name. Instants come back as ISO 8601 text. */
export interface Client {
  /** The value, or null on a miss. */
  get(key: string): Promise<string | null>;
  /** One item for each key. A key that is missing or not a string gives null. */
  getMany(keys: readonly string[]): Promise<(string | null)[]>;
  /** The value with its expiry. */
  entry(key: string): Promise<Entry>;
  exists(key: string): Promise<boolean>;
  /** Seconds left; -1 with no expiry, -2 with no key. */
  ttl(key: string): Promise<number>;
  /** As `ttl`, in milliseconds. */
  pttl(key: string): Promise<number>;
  /** A key's metadata. It counts as no access. */
  inspect(key: string): Promise<KeyInfo | null>;
  /** One page of a key of any type. It counts as no access, except on a backend. */
  peek(key: string, options?: PeekOptions): Promise<KeyContent | null>;
  /** How a missing key went. Null when the key exists, never did, or went too long ago. */
  whyMissing(key: string): Promise<KeyEvent | null>;
  /** The keys that match a glob, fetched a page at a time. One may come twice. */
  keys(pattern?: string): AsyncIterable<string>;
  /** False when a condition or an ended lease held the write back. */
  set(key: string, value: string, options?: SetOptions): Promise<boolean>;
  /** If an entry fails, this rejects with its error, and the others are still written. */
  setMany(entries: readonly EntryInput[]): Promise<void>;
  /** How many of the keys existed. */
  del(keys: string | readonly string[]): Promise<number>;
  /** False when the key is missing or a condition fails. */
  expire(key: string, options: ExpireOptions): Promise<boolean>;
  /** True when an expiry was removed. */
  persist(key: string): Promise<boolean>;
  /** The new count. `ttl` applies only when this call creates the key. */
  incr(key: string, options?: OptionsOf<'incr'>): Promise<number>;
  /** Removes every key with one of the tags, and says how many. */
  invalidate(tags: string | readonly string[]): Promise<number>;

  hget(key: string, field: string): Promise<string | null>;
  hgetall(key: string): Promise<Record<string, string>>;
  hlen(key: string): Promise<number>;
  /** How many of the fields are new. */
  hset(key: string, fields: Readonly<Record<string, string>>): Promise<number>;
  hdel(key: string, fields: string | readonly string[]): Promise<number>;

  /** Both ends are included, and a negative index counts from the last. The default is the whole list. */
  lrange(key: string, start?: number, stop?: number): Promise<string[]>;
  llen(key: string): Promise<number>;
  /** The new length. */
  lpush(key: string, values: string | readonly string[]): Promise<number>;
  /** The new length. */
  rpush(key: string, values: string | readonly string[]): Promise<number>;
  lpop(key: string): Promise<string | null>;
  rpop(key: string): Promise<string | null>;
  ltrim(key: string, start: number, stop: number): Promise<void>;

  smembers(key: string): Promise<string[]>;
  sismember(key: string, member: string): Promise<boolean>;
  scard(key: string): Promise<number>;
  /** How many of the members are new. */
  sadd(key: string, members: string | readonly string[]): Promise<number>;
  srem(key: string, members: string | readonly string[]): Promise<number>;

  /** By rank, as `lrange`. */
  zrange(
    key: string,
    start?: number,
    stop?: number,
    options?: OptionsOf<'zrange', 'key' | 'start' | 'stop'>,
  ): Promise<ScoredMember[]>;
  zscore(key: string, member: string): Promise<number | null>;
  zcard(key: string): Promise<number>;
  /** How many of the members are new. */
  zadd(key: string, members: ScoredMember | readonly ScoredMember[]): Promise<number>;
  zrem(key: string, members: string | readonly string[]): Promise<number>;

  /**
   * The key's value, or else what `compute` gives, which one caller across all processes runs and stores.
   * The value travels as JSON. This rejects only if `compute` does, or gives something that JSON cannot hold.
   */
  getOrSet<Value>(key: string, compute: () => Value | Promise<Value>, options?: GetOrSetOptions): Promise<Value>;
  /** Reads a key and, where it needs computing, gives one caller a lease. `getOrSet` is built on it. */
  claim(key: string, options?: ClaimOptions): Promise<Claim>;
  /** Gives a lease up, so that a waiting caller takes over. */
  release(key: string, lease: string): Promise<boolean>;

  stats(): Promise<Stats>;
  /** Follows key events until the function returned is called. Each connection begins with an empty batch. */
  watch(listener: (batch: KeyEventBatch) => void, options?: WatchOptions): () => void;
  /** Follows the stats until the function returned is called. */
  watchStats(listener: (stats: Stats) => void, options?: WatchStatsOptions): () => void;

  /** Mints a short-lived credential for a browser. `ttl` is in seconds, 900 by default. */
  createToken(grants: readonly Grant[], options?: { ttl?: number }): Promise<{ token: string; expiresAt: string }>;
}
