import { randomInt } from 'node:crypto';
import {
  CacheError,
  Engine,
  type Entry,
  type ExpireOptions,
  type KeyInfo,
  type MemoryAccount,
  type Random,
  type ReplyMeter,
  type SetOptions,
} from '@ebbcache/engine';
import type { Cancel, Runtime } from '../runtime';
import type { NamespaceSettings } from '../settings/definitions';
import type { EntryInput, KeyPage, Store, StoreStats } from '../store';
import { decodeCursor, encodeCursor } from './cursor';
import type { Scheduler } from './scheduler';

/** What all embedded namespaces of one process share. */
export interface EmbeddedHost {
  runtime: Runtime;
  random: Random;
  scheduler: Scheduler;
  ceiling: MemoryAccount;
}

/** A namespace in this process: the engine, with its background work. */
export class EmbeddedStore implements Store {
  private readonly engine: Engine;
  private readonly sinceMs: number;
  private readonly expiryStep = (): boolean => this.engine.expiryStep();
  private stopTicking: Cancel;

  constructor(
    settings: NamespaceSettings,
    private readonly host: EmbeddedHost,
  ) {
    const { runtime, random, ceiling, scheduler } = host;
    const hashSeed = [randomInt(2 ** 32), randomInt(2 ** 32)] as const;
    this.engine = new Engine({ settings, clock: runtime, random, hashSeed, ceiling });
    this.sinceMs = runtime.nowMs();
    this.stopTicking = scheduler.repeat(settings.hz, this.expiryStep);
  }

  get(key: string): string | null {
    return this.engine.get(key);
  }

  entry(key: string): Entry {
    return this.engine.entry(key);
  }

  getMany(keys: readonly string[], meter?: ReplyMeter): (string | null)[] {
    return this.engine.getMany(keys, meter);
  }

  exists(key: string): boolean {
    return this.engine.exists(key);
  }

  ttl(key: string): number {
    return this.engine.ttl(key);
  }

  pttl(key: string): number {
    return this.engine.pttl(key);
  }

  inspect(key: string): KeyInfo | null {
    return this.engine.inspect(key);
  }

  scan(pattern: string, limit: number, cursor?: string | null): KeyPage {
    const page = this.engine.scan(pattern, limit, cursor == null ? undefined : decodeCursor(cursor));
    return { keys: page.keys, cursor: encodeCursor(page.cursor), hasMore: page.cursor > 0 };
  }

  set(key: string, value: string, options?: SetOptions): boolean {
    return this.engine.set(key, value, options);
  }

  setMany(entries: readonly EntryInput[]): (boolean | CacheError)[] {
    return entries.map((entry) => {
      try {
        return this.engine.set(entry.key, entry.value, entry);
      } catch (error) {
        if (error instanceof CacheError) return error;
        throw error;
      }
    });
  }

  del(keys: readonly string[]): number {
    return this.engine.del(keys);
  }

  expire(key: string, options: ExpireOptions): boolean {
    return this.engine.expire(key, options);
  }

  persist(key: string): boolean {
    return this.engine.persist(key);
  }

  incr(key: string, by: number, ttlSeconds?: number | null): number {
    return this.engine.incr(key, by, ttlSeconds);
  }

  stats(): StoreStats {
    return { ...this.engine.stats(), sinceMs: this.sinceMs };
  }

  flush(): void {
    this.engine.flush();
  }

  configure(settings: NamespaceSettings): Promise<void> {
    this.engine.configure(settings);
    this.stopTicking();
    this.stopTicking = this.host.scheduler.repeat(settings.hz, this.expiryStep);
    return new Promise((resolve) => {
      this.host.scheduler.run(() => {
        const hasMore = this.engine.shrinkStep();
        if (!hasMore) resolve();
        return hasMore;
      });
    });
  }

  async close(): Promise<void> {
    this.stopTicking();
    this.engine.flush();
  }
}
