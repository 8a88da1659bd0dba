import {
  type Answer,
  type ArgsOf,
  CacheError,
  type Caller,
  type Cancel,
  type CheckedCommand,
  COMMANDS,
  type CommandName,
  guardSteps,
  type Implementations,
  isSliced,
  type Outcome,
  type ResultOf,
  type Sliced,
  settle,
} from '@ebbcache/commands';
import { type ChangeStream, Engine, type EngineCommandName, type MemoryAccount, type Random } from '@ebbcache/engine';
import type { KeySurvey, Prediction } from '@ebbcache/insight';
import { EventLog } from '../events/event-log';
import { EventReader } from '../events/event-reader';
import type { InsightAllowance } from '../insight-allowance';
import { LiveValues } from '../live/live-values';
import { Disk } from '../persistence/disk';
import type { DiskReserve } from '../persistence/disk-reserve';
import type { LoadOptions } from '../persistence/load-file';
import { type Log, pathStemOf } from '../persistence/persistence';
import type { Runtime } from '../runtime';
import { Serial } from '../serial';
import type { NamespaceSettings } from '../settings/definitions';
import { FEATURES, type Feature, type StoreStatus } from '../status';
import type { Store, StoreIdentity, StoreStats } from '../store';
import { EngineChanges } from './changes';
import { engineEvents } from './events';
import { Insight } from './insight';
import { EngineLeases } from './leases';
import type { Scheduler } from './scheduler';
import { secretSeed } from './seed';
import { surveyKeys } from './survey';
import { Upkeep } from './upkeep';

/** What all embedded namespaces of one process share. */
export interface EmbeddedHost {
  runtime: Runtime;
  random: Random;
  scheduler: Scheduler;
  ceiling: MemoryAccount;
  insight: InsightAllowance;
  /** An existing folder for the namespaces' files. */
  folder: string;
  reserve: DiskReserve;
  log: Log;
}

/** The writes that a full disk does not stop. */
const REMOVALS: ReadonlySet<CommandName> = new Set(['del', 'getdel', 'invalidate']);
const CRASH_NOTICE_MS = 24 * 3_600_000;

/** A namespace in this process: the engine, its background work and its files. */
export class EmbeddedStore implements Store {
  private readonly engine: Engine;
  private readonly disk: Disk;
  private readonly leases: EngineLeases;
  private readonly events: EventLog;
  private readonly live: LiveValues;
  private readonly insight: Insight;
  private readonly longInvalidations = new Serial();
  private readonly name: string;
  private readonly sinceMs: number;
  private stopTicking: Cancel | undefined;
  private isStarted = false;
  private isEmptiedByCrash = false;
  /** Set when it begins to close. Commands are then refused with this. */
  private gone: CacheError | undefined;
  /** Why its file could not be loaded. Every command is then refused with this. */
  private failure: CacheError | undefined;

  constructor(
    { id, name }: StoreIdentity,
    private settings: NamespaceSettings,
    private readonly host: EmbeddedHost,
  ) {
    const { runtime, random, ceiling, scheduler, log, reserve } = host;
    this.engine = new Engine({ settings, clock: runtime, random, hashSeed: secretSeed(), ceiling });
    this.sinceMs = runtime.nowMs();
    const pathStem = pathStemOf(host.folder, { id, name });
    const saved = {
      name,
      pathStem,
      keyspace: this.engine.view,
      records: this.engine.records,
      runtime,
      scheduler,
      log,
      reserve,
      fsync: () => this.settings.fsync,
    };
    this.disk = new Disk(saved, settings.persistence);
    const guards = { before: () => this.admit(false), after: this.catchUp };
    this.leases = new EngineLeases(this.engine, host, guards);
    this.live = new LiveValues(new EngineChanges(this.engine, guards), runtime);
    this.events = new EventLog(engineEvents(this.engine.view), runtime);
    this.insight = new Insight(this.engine.view, scheduler, host.insight, runtime);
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
    if (this.engine.view.table.count > 0) {
      await this.inBackground(this.engine.sweepInSteps());
      await this.inBackground(() => this.engine.fitStep());
    }
    this.startTicking();
  }

  execute<Name extends CommandName>(name: Name, args: ArgsOf<Name>, caller: Caller): Outcome<ResultOf<Name>> {
    const { writes } = COMMANDS[name];
    const isRemoval = writes && REMOVALS.has(name);
    this.admit(writes, isRemoval);
    if (writes) this.insight.noteWrite(name, args);
    const own = EmbeddedStore.ownCommands[name];
    // Whatever the store does not implement is a command of the engine, which the compiler cannot follow.
    const outcome = own
      ? own(this, args, caller)
      : (this.engine.execute(name as EngineCommandName, args as never, caller) as Outcome<ResultOf<Name>>);
    if (isSliced(outcome)) return this.inSteps(outcome, writes, isRemoval);
    if (outcome instanceof Promise) return outcome.then((result) => this.makeLast(result, writes));
    return this.makeLast(outcome, writes);
  }

  /** The log takes its records only between steps, so those of all the commands share one frame. */
  executeAtomically(commands: readonly CheckedCommand[]): Outcome<unknown[]> {
    const writes = commands.some(({ name }) => COMMANDS[name].writes);
    this.admit(writes, writes && commands.every(({ name }) => !COMMANDS[name].writes || REMOVALS.has(name)));
    const obstacle = this.engine.obstacleTo(commands);
    if (obstacle) return this.executeAtomicallyAfter(obstacle, commands);
    for (const { name, args } of commands) this.insight.noteWrite(name, args);
    return this.makeLast(this.engine.executeAtomically(commands), writes);
  }

  /** Those that need timers, observers or background work, which the engine does not have. */
  private static readonly ownCommands: Partial<Implementations<EmbeddedStore>> = {
    claim: (store, args, caller) => store.leases.claims.claim(args, caller),
    invalidate: (store, args, caller) =>
      store.finishInvalidation(settle(store.engine.execute('invalidate', args, caller))),
    whyMissing: (store, { key }) => store.insight.whyMissing(key),
    entries: (store, { keys }, caller) => store.live.follow(keys, caller),
    keyEvents: (store, args, { prefixes }) => new EventReader(store.events, args, prefixes),
  } satisfies Implementations<EmbeddedStore, Exclude<CommandName, EngineCommandName> | 'claim' | 'invalidate'>;

  /** At a start that follows a crash. True if that has left it empty, which its status then says for a day. */
  noteCrash(): boolean {
    const { persistence } = this.settings;
    const savesAtStop = persistence === 'WARM_RESTART' || persistence === 'SNAPSHOT';
    this.isEmptiedByCrash = this.isStarted && savesAtStop && this.engine.view.table.count === 0;
    return this.isEmptiedByCrash;
  }

  /** For a move: all keys, and every change from now on. */
  startStream(): ChangeStream {
    return this.forRead().records.startStream();
  }

  stats(): StoreStats {
    const { missesAfterEviction, missesAfterExpiry } = this.insight.departures;
    return Object.assign(this.forRead().stats(), { missesAfterEviction, missesAfterExpiry, sinceMs: this.sinceMs });
  }

  whatIf(): Prediction | null {
    return this.insight.prediction;
  }

  status(): StoreStatus {
    const departureHorizon = this.insight.departures.horizon;
    const offered = {
      supports: Object.keys(FEATURES) as Feature[],
      settingLimits: [],
      notices: this.notices(),
      departureHorizon,
    };
    try {
      this.forWrite();
      return { state: 'READY', message: null, ...offered };
    } catch (refusal) {
      return { state: this.failure ? 'UNAVAILABLE' : 'DEGRADED', message: (refusal as Error).message, ...offered };
    }
  }

  async survey(): Promise<KeySurvey> {
    return surveyKeys(this.forRead(), this.host.scheduler, this.insight.traffic);
  }

  async flush(): Promise<void> {
    // Also while the log cannot be written, as this is how to free its space.
    const release = this.forRead().flushInSteps();
    this.leases.flushed();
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

  private notices(): string[] {
    const isRecent = this.host.runtime.nowMs() < this.sinceMs + CRASH_NOTICE_MS;
    if (!this.isEmptiedByCrash || !isRecent || this.settings.persistence === 'AOF') return [];
    return [
      `This namespace started empty at ${new Date(this.sinceMs).toISOString()}, as the server had not stopped cleanly. With the persistence AOF, keys survive a crash.`,
    ];
  }

  private forRead(): Engine {
    if (this.failure) throw this.failure;
    return this.engine;
  }

  private forWrite(isRemoval = false): Engine {
    this.disk.assertWritable(isRemoval);
    return this.forRead();
  }

  private readonly catchUp = (): void => this.disk.catchUp();

  private admit(writes: boolean, isRemoval = false): void {
    if (this.gone) throw this.gone;
    if (writes) this.forWrite(isRemoval);
    else this.forRead();
  }

  /** After a read too: a key that a client has seen missing must not come back after a crash. */
  private makeLast<T>(result: T, writes: boolean): Answer<T> {
    if (writes) return this.disk.commit()?.then(() => result) ?? result;
    this.disk.catchUp();
    return result;
  }

  private *inSteps<T>(work: Sliced<T>, writes: boolean, isRemoval: boolean): Sliced<T> {
    const result = yield* guardSteps(work, () => this.admit(writes, isRemoval), this.catchUp);
    return yield* settle(this.makeLast(result, writes));
  }

  private *executeAtomicallyAfter(obstacle: Promise<void>, commands: readonly CheckedCommand[]): Sliced<unknown[]> {
    yield obstacle;
    return yield* settle(this.executeAtomically(commands));
  }

  /** A long one goes on in the background, so that neither its caller's leaving nor a stop leaves it half done. */
  private finishInvalidation(work: Sliced<number>): Answer<number> {
    const firstStep = work.next();
    if (firstStep.done) return firstStep.value;
    return this.longInvalidations.run(() =>
      this.host.scheduler.finishSliced(guardSteps(work, () => undefined, this.catchUp)),
    );
  }

  private startTicking(): void {
    const { engine, disk, insight, host } = this;
    const tickDisk = (): boolean => {
      disk.tick();
      return false;
    };
    this.stopTicking?.();
    insight.runWhatIf(this.settings.whatIf);
    const steps = [() => engine.expiryStep(), () => engine.memoryStep(), tickDisk, insight.tick, insight.step];
    const { hz, persistence } = this.settings;
    const writesFiles = persistence === 'SNAPSHOT' || persistence === 'AOF';
    this.stopTicking = host.scheduler.repeat(hz, new Upkeep(engine.view, steps, writesFiles));
  }

  private async inBackground(step: () => boolean): Promise<void> {
    await this.host.scheduler.finish(step);
    this.disk.catchUp();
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
    this.gone = new CacheError('NAMESPACE_NOT_FOUND', `The namespace "${this.name}" is gone.`);
    this.leases.claims.rejectAll(this.gone);
    this.live.failAll(this.gone);
    try {
      // Half of an invalidation must not be saved.
      await this.longInvalidations.run(() => undefined);
      await finishFiles();
    } finally {
      this.isStarted = false;
      this.insight.traffic.close();
      const release = this.engine.flushInSteps();
      if (release()) this.host.scheduler.run(release);
    }
  }
}
