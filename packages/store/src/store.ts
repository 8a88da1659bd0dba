import type { CacheError, EngineStats, Entry, ExpireOptions, KeyInfo, ReplyMeter, SetOptions } from '@ebbcache/engine';
import type { NamespaceSettings } from './settings/definitions';

/** A driver that has the answer at once returns it bare, so that the hot path makes no promise. */
export type Answer<T> = T | Promise<T>;

export function mapAnswer<T, U>(answer: Answer<T>, map: (value: T) => U): Answer<U> {
  return answer instanceof Promise ? answer.then(map) : map(answer);
}

export interface EntryInput extends Pick<SetOptions, 'ttl' | 'ttlMs'> {
  key: string;
  value: string;
}

export interface KeyPage {
  keys: KeyInfo[];
  /** Opaque. */
  cursor: string;
  hasMore: boolean;
}

export interface StoreStats extends EngineStats {
  sinceMs: number;
}

/** One namespace's data, wherever it lives. Each method is one atomic command, and refuses with a CacheError. */
export interface Store {
  get(key: string): Answer<string | null>;
  entry(key: string): Answer<Entry>;
  getMany(keys: readonly string[], meter?: ReplyMeter): Answer<(string | null)[]>;
  exists(key: string): Answer<boolean>;
  ttl(key: string): Answer<number>;
  pttl(key: string): Answer<number>;
  inspect(key: string): Answer<KeyInfo | null>;
  scan(pattern: string, limit: number, cursor?: string | null): Answer<KeyPage>;

  set(key: string, value: string, options?: SetOptions): Answer<boolean>;
  /** Applied in order. An entry that is refused gives its error, and the rest go on. */
  setMany(entries: readonly EntryInput[]): Answer<(boolean | CacheError)[]>;
  del(keys: readonly string[]): Answer<number>;
  expire(key: string, options: ExpireOptions): Answer<boolean>;
  persist(key: string): Answer<boolean>;
  incr(key: string, by: number, ttlSeconds?: number | null): Answer<number>;

  stats(): Answer<StoreStats>;
  flush(): Answer<void>;
  /** Takes effect at once, and resolves when memory is within the new limit or no victim is left. */
  configure(settings: NamespaceSettings): Promise<void>;
  /** Stops its background work and gives its memory back. */
  close(): Promise<void>;
}
