import { join } from 'node:path';
import { type Answer, CacheError, type Cancel, type Claim, type KeyEvent, type Prefixes } from '@ebbcache/commands';
import { Engine, type MemoryAccount, type Random, Walk } from '@ebbcache/engine';
import type { KeySurvey, Prediction } from '@ebbcache/insight';
import { EventLog } from '../events/event-log';
import { EventReader } from '../events/event-reader';
import type { KeyEventFilter } from '../events/key-event';
import { Disk } from '../persistence/disk';
import type { LoadOptions } from '../persistence/load-file';
import type { Log } from '../persistence/persistence';
import type { Runtime } from '../runtime';
import { Serial } from '../serial';
import type { NamespaceSettings } from '../settings/definitions';
import { FEATURES, type Feature, type StoreStatus } from '../status';
import type { ClaimRequest, Store, StoreIdentity, StoreStats } from '../store';
import { EngineCommands } from './commands';
import { Insight, type InsightAllowance } from './insight';
import type { Scheduler } from './scheduler';
import { secretSeed } from './seed';
import { surveyKeys } from './survey';
import { Upkeep } from './upkeep';
import { Waiters } from './waiters';

/** What all embedded namespaces of one process share. */
export interface EmbeddedHost {
  runtime: Runtime;
  random: Random;
  scheduler: Scheduler;
  ceiling: MemoryAccount;
  insight: InsightAllowance;
  /** An existing folder for the namespaces' files. */
  folder: string;
  log: Log;
}

const KEYS_PER_SWEEP_STEP = 256;
/** About 500 keys. An invalidation that needs more goes on in the background. */
const INVALIDATION_STEPS_AT_ONCE = 16;

/** A namespace in this process: the engine, its background work and its files. */
export class EmbeddedStore extends EngineCommands implements Store {
  private readonly engine: Engine;
  private readonly disk: Disk;
  private readonly waiters: Waiters;
  private readonly events: EventLog;
  private readonly insight: Insight;
  private readonly longInvalidations = new Serial();
  private readonly name: string;
  private readonly sinceMs: number;
  private stopTicking: Cancel | undefined;
  private isStarted = false;
  /** Why its file could not be loaded. Every command is then refused with this. */
  private failure: CacheError | undefined;

  constructor(
    { id, name }: StoreIdentity,
    private settings: NamespaceSettings,
    private readonly host: EmbeddedHost,
  ) {
    super();
    const { runtime, random, ceiling, scheduler, log } = host;
    this.engine = new Engine({ settings, clock: runtime, random, hashSeed: secretSeed(), ceiling });
    this.sinceMs = runtime.nowMs();
    // With part of the id, so that a new namespace never finds the files of a deleted one of the same name.
    const pathStem = join(host.folder, `${name}-${id.slice(0, 8)}`);
    const site = {
      name,
      pathStem,
      keyspace: this.engine.keyspace,
      runtime,
      scheduler,
      log,
      fsync: () => this.settings.fsync,
    };
    this.disk = new Disk(site, settings.persistence);
    this.waiters = new Waiters(this.engine, runtime, () => this.disk.catchUp());
    this.events = new EventLog(this.engine.keyspace, runtime);
    this.insight = new Insight(this.engine.keyspace, scheduler, host.insight);
    this.name = name;
  }

  async load(options: LoadOptions = {}): Promise<void> {
    await this.disk.load(options).catch((error) => this.fail(error));
  }

  async start(): Promise<void> {
    if (!this.failure) await this.disk.resume().catch((error) => this.fail(error));
    if (this.failure) return;
    this.isStarted = true;
    this.insight.start();
    // Only now, so that the log records these removals too.
    if (this.engine.keyspace.table.count > 0) {
      await this.dropExpiredKeys();
      await this.inBackground(() => this.engine.fitStep());
    }
    this.startTicking();
  }

  claim(key: string, request: ClaimRequest): Answer<Claim> {
    const claim = this.read(this.forRead().claim(key, request));
    const mustWait = claim.value === null && claim.lease === null && request.waitMs > 0;
    return mustWait ? this.waiters.wait(key, request) : claim;
  }

  release(key: string, lease: string): boolean {
    return this.forRead().release(key, lease);
  }

  invalidate(tags: readonly string[], prefixes?: Prefixes): Answer<number> {
    const invalidation = this.forWrite().invalidate(tags, prefixes);
    for (let steps = 0; steps < INVALIDATION_STEPS_AT_ONCE; steps++) {
      if (!invalidation.step()) return this.written(invalidation.removedCount);
    }
    invalidation.pause();
    return this.longInvalidations
      .run(() => this.host.scheduler.finish(() => this.read(invalidation.step())))
      .then(() => this.written(invalidation.removedCount));
  }

  keyEvents(filter: KeyEventFilter): EventReader {
    this.forRead();
    return new EventReader(this.events, filter);
  }

  stats(): StoreStats {
    const { missesAfterEviction, missesAfterExpiry } = this.insight.departures;
    return Object.assign(this.forRead().stats(), { missesAfterEviction, missesAfterExpiry, sinceMs: this.sinceMs });
  }

  whyMissing(key: string): KeyEvent | null {
    this.forRead();
    return this.read(this.insight.whyMissing(key));
  }

  whatIf(): Prediction | null {
    return this.insight.prediction;
  }

  status(): StoreStatus {
    const offered = { supports: Object.keys(FEATURES) as Feature[], settingLimits: [] };
    try {
      this.forWrite();
      return { state: 'READY', message: null, ...offered };
    } catch (refusal) {
      return { state: this.failure ? 'UNAVAILABLE' : 'DEGRADED', message: (refusal as Error).message, ...offered };
    }
  }

  async survey(): Promise<KeySurvey> {
    return surveyKeys(this.forRead().keyspace, this.host.scheduler);
  }

  async flush(): Promise<void> {
    const release = this.forWrite().flushInSteps();
    await Promise.all([this.disk.flushed(), release() && this.host.scheduler.finish(release)]);
  }

  async save(): Promise<void> {
    this.forRead();
    await this.disk.save();
  }

  async configure(settings: NamespaceSettings, commit: () => Promise<void>): Promise<void> {
    const engine = this.forRead();
    await this.disk.changeMode(settings.persistence, async () => {
      await commit();
      this.settings = settings;
      engine.configure(settings);
      this.startTicking();
    });
  }

  shrink(): Promise<void> {
    return this.inBackground(() => this.engine.shrinkStep());
  }

  close(): Promise<void> {
    // Before it has started, its keys may be only part of what its file holds.
    return this.end(() => (this.isStarted ? this.disk.stop() : this.disk.abandon()));
  }

  destroy(): Promise<void> {
    return this.end(() => this.disk.destroy());
  }

  protected forRead(): Engine {
    if (this.failure) throw this.failure;
    return this.engine;
  }

  protected forWrite(): Engine {
    this.disk.assertWritable();
    return this.forRead();
  }

  /** A key that a client has seen missing must not come back after a crash. */
  protected read<T>(result: T): T {
    this.disk.catchUp();
    return result;
  }

  protected written<T>(result: T): Answer<T> {
    return this.disk.commit()?.then(() => result) ?? result;
  }

  private startTicking(): void {
    const { engine, disk, insight, host } = this;
    const tickDisk = (): boolean => {
      disk.tick();
      return false;
    };
    this.stopTicking?.();
    insight.runWhatIf(this.settings.whatIf);
    const steps = [() => engine.expiryStep(), () => engine.memoryStep(), tickDisk, insight.step];
    const { hz, persistence } = this.settings;
    const writesFiles = persistence === 'SNAPSHOT' || persistence === 'AOF';
    this.stopTicking = host.scheduler.repeat(hz, new Upkeep(engine.keyspace, steps, writesFiles));
  }

  private async inBackground(step: () => boolean): Promise<void> {
    await this.host.scheduler.finish(step);
    this.disk.catchUp();
  }

  private dropExpiredKeys(): Promise<void> {
    const { keyspace } = this.engine;
    const walk = new Walk(keyspace);
    return this.inBackground(() => {
      keyspace.advanceTime();
      let hasMore = keyspace.mayHoldExpiredKeys;
      for (let keys = 0; keys < KEYS_PER_SWEEP_STEP && hasMore; keys++) hasMore = walk.next();
      return hasMore;
    });
  }

  private fail(error: unknown): void {
    if (!(error instanceof CacheError)) throw error;
    this.failure = error;
    this.engine.flush();
    this.host.log.error(error.message);
  }

  private async end(finishFiles: () => Promise<void>): Promise<void> {
    this.stopTicking?.();
    this.events.close();
    this.waiters.rejectAll(new CacheError('NAMESPACE_NOT_FOUND', `The namespace "${this.name}" is gone.`));
    try {
      // Half of an invalidation must not be saved.
      await this.longInvalidations.run(() => undefined);
      await finishFiles();
    } finally {
      this.isStarted = false;
      const release = this.engine.flushInSteps();
      if (release()) this.host.scheduler.run(release);
    }
  }
}
