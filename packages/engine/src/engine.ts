import {
  type ArgsOf,
  CacheError,
  type Caller,
  type CheckedCommand,
  type Claim,
  COMMANDS,
  type CommandTarget,
  countOps,
  type Entry,
  guardSteps,
  isSliced,
  type KeyInfo,
  type Outcome,
  type ResultOf,
  runToEnd,
} from '@ebbcache/commands';
import { AtomicAllowance } from './atomic-allowance';
import { ENGINE_COMMANDS } from './commands';
import type { CommandContext, EngineCommandName } from './commands/context';
import { describe } from './commands/describe';
import { readEntries } from './commands/entries';
import { claim } from './commands/refills';
import { freeTrimmedStep } from './containers/trimmed';
import { Evictor, Shortfall } from './eviction/evictor';
import { EXPIRY_MODES } from './expiry/modes';
import { TimerWheel } from './expiry/timer-wheel';
import { Keyspace } from './keyspace';
import { MemoryAccount } from './memory/account';
import { releasingInSteps } from './memory/buffers';
import { Defragmenter } from './memory/defragmenter';
import { type Random, randomBelow } from './random';
import { Records } from './records/records';
import { Walk } from './records/walk';
import type { EngineSettings } from './settings';
import { type EngineStats, readStats } from './stats';
import { NO_SLOT } from './table/hash-index';
import { type HashSeed, Probe } from './table/probe';
import { type Clock, Timeline } from './time';
import type { KeyspaceView } from './view';

export interface EngineOptions {
  settings: EngineSettings;
  clock: Clock;
  random: Random;
  /** Drawn from `random` if omitted. A server passes a secret one. */
  hashSeed?: HashSeed;
  /** The account that all namespaces of a server draw on. */
  ceiling?: MemoryAccount;
}

const KEYS_PER_SWEEP_STEP = 256;

/** One namespace's cache. Synchronous and free of I/O: the caller brings the clock, and runs the background steps. */
export class Engine implements CommandTarget<EngineCommandName> {
  readonly view: KeyspaceView;
  readonly records: Records;
  /** Only the engine's own tests, which subclass it, see more than `view`. */
  protected readonly keyspace: Keyspace;
  private readonly context: CommandContext;
  private readonly evictor: Evictor;
  private readonly defragmenter = new Defragmenter();

  constructor({ settings, clock, random, hashSeed, ceiling }: EngineOptions) {
    const probe = new Probe(hashSeed ?? [randomBelow(random, 2 ** 32), randomBelow(random, 2 ** 32)]);
    const account = new MemoryAccount(Number.POSITIVE_INFINITY, ceiling);
    this.keyspace = new Keyspace(settings, new Timeline(clock), random, account, probe);
    this.evictor = new Evictor(this.keyspace);
    this.context = { keyspace: this.keyspace, evictor: this.evictor };
    this.view = this.keyspace;
    this.records = new Records(this.keyspace);
    this.configure(settings);
  }

  execute<Name extends EngineCommandName>(name: Name, args: ArgsOf<Name>, caller: Caller): Outcome<ResultOf<Name>> {
    this.beginStep();
    this.keyspace.activity.counters.ops += countOps(COMMANDS[name], args);
    // As `Evictor.withRoom`, without making a closure for each command.
    try {
      return this.inSteps(ENGINE_COMMANDS[name](this.context, args, caller));
    } catch (error) {
      if (error instanceof Shortfall) return this.retry(error, name, args, caller);
      throw error;
    }
  }

  /** What `executeAtomically` must wait for first: a long `lrem` of a list that one of the commands writes. */
  obstacleTo(commands: readonly CheckedCommand[]): Promise<void> | undefined {
    const { keyspace } = this;
    if (!keyspace.largeIfAny) return undefined;
    for (const { name, args } of commands) {
      if (!COMMANDS[name].writes || !('key' in args)) continue;
      const slot = keyspace.table.index.find(keyspace.probe.load(args.key));
      const obstacle = slot === NO_SLOT ? undefined : keyspace.largeAt(slot)?.writersWaitFor;
      if (obstacle) return obstacle;
    }
    return undefined;
  }

  /** In one step and at one instant. A command that is refused gives its error in its place. */
  executeAtomically(commands: readonly CheckedCommand[]): unknown[] {
    const keyspace = this.atNow();
    const allowance = new AtomicAllowance();
    keyspace.budget.lift();
    keyspace.atomic = allowance;
    try {
      return commands.map(({ name, args, caller }) => {
        keyspace.activity.counters.ops += countOps(COMMANDS[name], args);
        try {
          // The compiler cannot pair a name with its arguments, nor know that the others are never atomic.
          const command = ENGINE_COMMANDS[name as EngineCommandName];
          return runToEnd<unknown>(command(this.context, args as never, allowance.beginCommand(caller)));
        } catch (error) {
          if (!(error instanceof CacheError)) throw error;
          allowance.commandRefused();
          return error;
        }
      });
    } finally {
      keyspace.atomic = undefined;
      keyspace.budget.renew();
    }
  }

  /** For live values. It may stop early, after at least one, and counts as no command. */
  readEntries(keys: readonly string[], caller: Caller): Entry[] {
    return readEntries(this.atNow(), keys, caller);
  }

  /** For a caller that has waited. It counts as no command, hit or miss. */
  claimAgain(args: ArgsOf<'claim'>, caller: Caller): Outcome<Claim> {
    this.beginStep();
    return this.inSteps(claim(this.context, args, caller, true));
  }

  /** 0 if the key has no live lease. */
  leaseLeftMs(key: string): number {
    const { leases, time } = this.atNow();
    return (leases.find(key)?.endsAtMs ?? time.elapsedMs) - time.elapsedMs;
  }

  /** The listener is called during a command, so it must not run another. A flush does not call it. */
  onLeaseEnd(listener: (key: string) => void): void {
    this.keyspace.leases.onEnd = listener;
  }

  describe(slot: number): KeyInfo {
    return describe(this.keyspace, slot, this.keyspace.table.keyOf(slot));
  }

  stats(): EngineStats {
    return readStats(this.atNow());
  }

  flush(): void {
    this.atNow().flush();
  }

  /** As `flush`, but the memory goes back to the system as the caller runs the step, until it returns false. */
  flushInSteps(): () => boolean {
    const releasePages = releasingInSteps(() => this.flush());
    return () => releasePages() || this.keyspace.leases.releaseFlushedStep();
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

  /** After loading: a step that removes keys whose time passed while they were on disk, until it returns false. */
  sweepInSteps(): () => boolean {
    const walk = new Walk(this.keyspace);
    return () => {
      let hasMore = this.atNow().mayHoldExpiredKeys;
      for (let keys = 0; keys < KEYS_PER_SWEEP_STEP && hasMore; keys++) hasMore = walk.next();
      return hasMore;
    };
  }

  /** Call on each tick, and again while it returns true. */
  expiryStep(): boolean {
    return EXPIRY_MODES[this.keyspace.settings.expiry].backgroundStep(this.atNow());
  }

  /** As `expiryStep`, for freeing dropped members and timed-out leases, and for defragmenting. */
  memoryStep(): boolean {
    const { largeIfAny, leases, settings } = this.atNow();
    largeIfAny?.probe.trim();
    if (leases.releaseFlushedStep() || leases.sweepStep() || largeIfAny?.freeDroppedStep()) return true;
    if (freeTrimmedStep(this.keyspace)) return true;
    return settings.activeDefrag && this.defragmenter.step(this.keyspace.arenas);
  }

  private atNow(): Keyspace {
    this.keyspace.advanceTime();
    return this.keyspace;
  }

  private readonly beginStep = (): void => this.atNow().budget.renew();

  private inSteps<T>(outcome: Outcome<T>): Outcome<T> {
    return isSliced(outcome) ? guardSteps(outcome, this.beginStep) : outcome;
  }

  private retry<Name extends EngineCommandName>(
    shortfall: Shortfall,
    name: Name,
    args: ArgsOf<Name>,
    caller: Caller,
  ): Outcome<ResultOf<Name>> {
    return this.inSteps(this.evictor.retry(shortfall, () => ENGINE_COMMANDS[name](this.context, args, caller)));
  }
}
