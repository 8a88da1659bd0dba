import { inspect, type KeyInfo, type ScanPage, scan } from './commands/inspect';
import { del, type ExpireOptions, expire, persist, pttl, ttl } from './commands/keys';
import { type Entry, entry, get, incr, type SetOptions, set } from './commands/strings';
import { Evictor } from './eviction/evictor';
import { EXPIRY_MODES } from './expiry/modes';
import { Keyspace } from './keyspace';
import { MemoryAccount } from './memory/account';
import { type Random, randomBelow } from './random';
import type { EngineSettings } from './settings';
import { type EngineStats, readStats } from './stats';
import { NO_SLOT } from './table/hash-index';
import { type HashSeed, Probe } from './table/probe';
import { assertName } from './text';
import { type Clock, Timeline } from './time';

export interface EngineOptions {
  settings: EngineSettings;
  clock: Clock;
  random: Random;
  /** Drawn from `random` if omitted. A server passes a secret one. */
  hashSeed?: HashSeed;
  /** The account that all namespaces of a server draw on. */
  ceiling?: MemoryAccount;
}

/** Shown each value of a reply as it is read, and throws to stop one that grows too large. */
export interface ReplyMeter {
  charge(text: string | null): void;
}

const NO_OPTIONS: SetOptions = {};

/** One namespace's cache. Synchronous and free of I/O: the caller brings the clock, and runs the background steps. */
export class Engine {
  readonly keyspace: Keyspace;
  private readonly evictor: Evictor;

  constructor({ settings, clock, random, hashSeed, ceiling }: EngineOptions) {
    const probe = new Probe(hashSeed ?? [randomBelow(random, 2 ** 32), randomBelow(random, 2 ** 32)]);
    const account = new MemoryAccount(Number.POSITIVE_INFINITY, ceiling);
    this.keyspace = new Keyspace(settings, new Timeline(clock), random, account, probe);
    this.evictor = new Evictor(this.keyspace);
  }

  get(key: string): string | null {
    return get(this.command(), key);
  }

  entry(key: string): Entry {
    return entry(this.command(), key);
  }

  getMany(keys: readonly string[], meter?: ReplyMeter): (string | null)[] {
    for (const key of keys) assertName(key, 'key');
    const keyspace = this.command();
    return keys.map((key) => {
      const value = get(keyspace, key);
      meter?.charge(value);
      return value;
    });
  }

  exists(key: string): boolean {
    return this.command().findForRead(key) !== NO_SLOT;
  }

  ttl(key: string): number {
    return ttl(this.command(), key);
  }

  pttl(key: string): number {
    return pttl(this.command(), key);
  }

  set(key: string, value: string, options: SetOptions = NO_OPTIONS): boolean {
    return set(this.command(), this.evictor, key, value, options);
  }

  incr(key: string, by: number, ttlSeconds?: number | null): number {
    return incr(this.command(), this.evictor, key, by, ttlSeconds);
  }

  del(keys: readonly string[]): number {
    return del(this.command(), keys);
  }

  expire(key: string, options: ExpireOptions): boolean {
    return expire(this.command(), key, options);
  }

  persist(key: string): boolean {
    return persist(this.command(), key);
  }

  inspect(key: string): KeyInfo | null {
    return inspect(this.atNow(), key);
  }

  scan(pattern: string, limit: number, cursor: number = Number.POSITIVE_INFINITY): ScanPage {
    return scan(this.atNow(), pattern, limit, cursor);
  }

  stats(): EngineStats {
    return readStats(this.atNow());
  }

  flush(): void {
    this.atNow().flush();
  }

  /** Takes effect at once. After lowering `maxmemory`, call `shrinkStep` until it returns false. */
  configure(settings: EngineSettings): void {
    this.keyspace.settings = settings;
    this.evictor.reconfigure();
  }

  shrinkStep(): boolean {
    this.atNow();
    return this.evictor.shrinkStep();
  }

  /** Call on each tick, and again while it returns true. */
  expiryStep(): boolean {
    return EXPIRY_MODES[this.keyspace.settings.expiry].backgroundStep(this.atNow());
  }

  private atNow(): Keyspace {
    this.keyspace.advanceTime();
    return this.keyspace;
  }

  private command(): Keyspace {
    this.atNow().activity.counters.ops++;
    return this.keyspace;
  }
}
