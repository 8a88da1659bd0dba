import { ALL_KEYS, assertName, type ContainerType, type Prefixes } from '@ebbcache/commands';
import {
  countMembers,
  type NamedType,
  pop,
  push,
  putMembers,
  type Range,
  readMember,
  readMembers,
  removeMembers,
  trim,
} from './commands/containers';
import { inspect, type KeyInfo, type ScanPage, scan } from './commands/inspect';
import { del, type ExpireOptions, expire, persist, pttl, ttl } from './commands/keys';
import { type KeyContent, peek } from './commands/peek';
import { type Claim, type ClaimOptions, claim, invalidate, release } from './commands/refills';
import type { ReplyMeter } from './commands/reply-meter';
import { type Entry, entry, get, getIfString, incr, type SetOptions, set } from './commands/strings';
import type { Member, Side } from './containers/edit';
import { Evictor } from './eviction/evictor';
import { EXPIRY_MODES } from './expiry/modes';
import { TimerWheel } from './expiry/timer-wheel';
import { Keyspace } from './keyspace';
import { MemoryAccount } from './memory/account';
import { releasingInSteps } from './memory/buffers';
import { Defragmenter } from './memory/defragmenter';
import { type Random, randomBelow } from './random';
import type { EngineSettings } from './settings';
import { type EngineStats, readStats } from './stats';
import { NO_SLOT } from './table/hash-index';
import { type HashSeed, Probe } from './table/probe';
import type { Invalidation } from './tags/invalidation';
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

const NO_OPTIONS: SetOptions = {};

/** One namespace's cache. Synchronous and free of I/O: the caller brings the clock, and runs the background steps. */
export class Engine {
  readonly keyspace: Keyspace;
  private readonly evictor: Evictor;
  private readonly defragmenter = new Defragmenter();

  constructor({ settings, clock, random, hashSeed, ceiling }: EngineOptions) {
    const probe = new Probe(hashSeed ?? [randomBelow(random, 2 ** 32), randomBelow(random, 2 ** 32)]);
    const account = new MemoryAccount(Number.POSITIVE_INFINITY, ceiling);
    this.keyspace = new Keyspace(settings, new Timeline(clock), random, account, probe);
    this.evictor = new Evictor(this.keyspace);
    this.configure(settings);
  }

  get(key: string): string | null {
    return get(this.command(), key);
  }

  entry(key: string): Entry {
    return entry(this.command(), key);
  }

  getMany(keys: readonly string[], meter?: ReplyMeter): (string | null)[] {
    for (const key of keys) assertName(key, 'key');
    const keyspace = this.command(keys.length);
    return keys.map((key) => {
      const value = getIfString(keyspace, key);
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

  countMembers(key: string, type: ContainerType): number {
    return countMembers(this.command(), key, type);
  }

  readMember(key: string, type: NamedType, name: string): string | number | null {
    return readMember(this.command(), key, type, name);
  }

  readMembers(key: string, type: ContainerType, range: Range, meter?: ReplyMeter): Member[] {
    return readMembers(this.command(), key, type, range, meter);
  }

  putMembers(key: string, type: NamedType, members: readonly Member[]): number {
    return putMembers(this.command(), this.evictor, key, type, members);
  }

  removeMembers(key: string, type: NamedType, names: readonly string[]): number {
    return removeMembers(this.command(), this.evictor, key, type, names);
  }

  push(key: string, side: Side, items: readonly string[]): number {
    return push(this.command(), this.evictor, key, side, items);
  }

  pop(key: string, side: Side, meter?: ReplyMeter): string | null {
    return pop(this.command(), this.evictor, key, side, meter);
  }

  trim(key: string, range: Range): void {
    trim(this.command(), this.evictor, key, range);
  }

  claim(key: string, options: ClaimOptions): Claim {
    return claim(this.command(), this.evictor, key, options, false);
  }

  /** For a caller that has waited. */
  claimAgain(key: string, options: ClaimOptions): Claim {
    return claim(this.atNow(), this.evictor, key, options, true);
  }

  /** 0 if the key has no live lease. */
  leaseLeftMs(key: string): number {
    const { leases, time } = this.atNow();
    return (leases.find(key)?.endsAtMs ?? time.elapsedMs) - time.elapsedMs;
  }

  release(key: string, lease: string): boolean {
    return release(this.command(), key, lease);
  }

  invalidate(tags: readonly string[], prefixes: Prefixes = ALL_KEYS): Invalidation {
    return invalidate(this.command(), tags, prefixes);
  }

  inspect(key: string): KeyInfo | null {
    return inspect(this.atNow(), key);
  }

  peek(key: string, limit: number, offset = 0): KeyContent | null {
    return peek(this.atNow(), key, limit, offset);
  }

  scan(
    pattern: string,
    limit: number,
    cursor: number = Number.POSITIVE_INFINITY,
    prefixes: Prefixes = ALL_KEYS,
  ): ScanPage {
    return scan(this.atNow(), pattern, limit, cursor, prefixes);
  }

  stats(): EngineStats {
    return readStats(this.atNow());
  }

  flush(): void {
    this.atNow().flush();
  }

  /** As `flush`, but the memory goes back to the system as the caller runs the step, until it returns false. */
  flushInSteps(): () => boolean {
    return releasingInSteps(() => this.flush());
  }

  /** Takes effect at once. After lowering `maxmemory`, call `shrinkStep` until it returns false. */
  configure(settings: EngineSettings): void {
    const keyspace = this.atNow();
    keyspace.settings = settings;
    this.evictor.reconfigure();
    if (settings.expiry === 'TIMER') keyspace.wheel ??= new TimerWheel(keyspace);
    else {
      keyspace.wheel?.release();
      keyspace.wheel = undefined;
    }
  }

  shrinkStep(): boolean {
    this.atNow();
    return this.evictor.shrinkStep();
  }

  /** After loading, call until it returns false: loading heeds neither `maxmemory` nor the ceiling. */
  fitStep(): boolean {
    return this.shrinkStep() || this.evictor.ceilingStep();
  }

  /** Call on each tick, and again while it returns true. */
  expiryStep(): boolean {
    return EXPIRY_MODES[this.keyspace.settings.expiry].backgroundStep(this.atNow());
  }

  /** As `expiryStep`, for freeing dropped containers and timed-out leases, and for defragmenting. */
  memoryStep(): boolean {
    const { largeIfAny, leases, settings } = this.atNow();
    largeIfAny?.probe.trim();
    if (leases.sweepStep() || largeIfAny?.freeDroppedStep()) return true;
    return settings.activeDefrag && this.defragmenter.step(this.keyspace.arenas);
  }

  private atNow(): Keyspace {
    this.keyspace.advanceTime();
    return this.keyspace;
  }

  private command(ops = 1): Keyspace {
    this.atNow().activity.counters.ops += ops;
    return this.keyspace;
  }
}
