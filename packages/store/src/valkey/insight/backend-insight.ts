import {
  type ArgsOf,
  CacheError,
  type Caller,
  type Cancel,
  type CheckedCommand,
  type CommandName,
  type KeyEvent,
  type KeyEventKind,
  mapOutcome,
  type Outcome,
  type ResultOf,
} from '@ebbcache/commands';
import type { RemovalCause } from '@ebbcache/engine';
import {
  countMiss,
  type DepartureHorizon,
  emptyReport,
  type MissesByCause,
  type Prediction,
  type RecentTraffic,
  SharedWhatIf,
  type TrafficReport,
} from '@ebbcache/insight';
import { CostFile } from '../../persistence/cost-file';
import { pathStemOf } from '../../persistence/persistence';
import type { StoreIdentity } from '../../store';
import type { Context } from '../context';
import type { BackendEvents, StandingSink } from '../events/backend-events';
import type { InsightHost } from '../host';
import { BackendCosts } from './backend-costs';
import { BackendDepartures, type Miss } from './backend-departures';
import { BackendPrefixes } from './backend-prefixes';
import { sizeOf } from './backend-size';
import { CostHandover } from './cost-handover';
import { KEY_USES, type NoteUse } from './key-uses';
import { TrafficExchange } from './traffic-exchange';
import { TrafficRecorder } from './traffic-recorder';

const REPORTS_PER_SECOND = 10;

/** Explains a namespace on a backend: why keys went, and what other settings would do, from all API nodes' traffic. */
export class BackendInsight implements StandingSink {
  readonly costs: BackendCosts;
  readonly costFile: CostFile;
  private readonly handover: CostHandover;
  private readonly counts: MissesByCause = { missesAfterEviction: 0, missesAfterExpiry: 0 };
  private readonly departures: BackendDepartures;
  private readonly recorder: TrafficRecorder;
  private readonly exchange: TrafficExchange;
  private readonly prefixes: BackendPrefixes;
  private whatIf: SharedWhatIf | undefined;
  private stopTicking: Cancel | undefined;

  constructor(
    identity: StoreIdentity,
    private readonly context: Context,
    private readonly host: InsightHost,
    private readonly events: () => Pick<BackendEvents, 'catchUp' | 'tellsCauses'>,
  ) {
    this.recorder = new TrafficRecorder(identity.id, context);
    this.exchange = new TrafficExchange(context.deployment);
    this.prefixes = new BackendPrefixes(context.host.runtime, host.insight.account, this.exchange);
    this.costs = new BackendCosts(identity.id, context.host.runtime, (key, costMs) =>
      this.prefixes.noteMissCost(key, costMs),
    );
    this.costFile = new CostFile({ ...context.host, pathStem: pathStemOf(host.folder, identity) }, this.costs);
    this.handover = new CostHandover(this.costs, this.exchange, context.host.runtime);
    this.departures = new BackendDepartures({
      runtime: context.host.runtime,
      account: host.insight.account,
      namespaceBytes: () => context.settings.maxmemory || sizeOf(context.deployment).usedBytes,
      catchUp: () => events().catchUp(),
      onExplained: (miss, cause) => this.onExplained(miss, cause),
    });
  }

  get prediction(): Prediction | null {
    return this.context.settings.whatIf ? (this.whatIf?.prediction ?? null) : null;
  }

  get departureHorizon(): DepartureHorizon | undefined {
    return this.events().tellsCauses ? this.departures.horizon : undefined;
  }

  async load(): Promise<void> {
    const savedAtMs = await this.costFile.load();
    if (savedAtMs !== undefined) this.handover.noteLoaded(savedAtMs);
  }

  start(): void {
    this.followSetting();
    this.stopTicking = this.host.scheduler.repeat(REPORTS_PER_SECOND, {
      steps: [this.tick, this.step],
      isDue: () => {
        this.followSetting();
        this.prefixes.tick();
        this.handover.tick();
        this.costFile.tick();
        return !this.recorder.isEmpty || this.costs.hasReport || (this.whatIf?.hasWork ?? false);
      },
    });
  }

  close(): void {
    this.stopTicking?.();
    this.stopTicking = undefined;
    this.whatIf?.close();
    this.whatIf = undefined;
    this.departures.clear('GAP');
    this.prefixes.traffic.close();
  }

  /** Passes the outcome on, and notes what the command did to its keys. */
  observe<Name extends CommandName>(
    name: Name,
    args: ArgsOf<Name>,
    caller: Caller,
    outcome: Outcome<ResultOf<Name>>,
  ): Outcome<ResultOf<Name>> {
    this.prefixes.noteCommand(name, args);
    if (!KEY_USES[name]) return outcome;
    const startMs = this.context.host.runtime.nowMs();
    return mapOutcome(outcome, (result) => {
      this.noteResult({ name, args, caller } as CheckedCommand, result, startMs);
      return result;
    });
  }

  observeAtomic(commands: readonly CheckedCommand[], outcome: Outcome<unknown[]>): Outcome<unknown[]> {
    const startMs = this.context.host.runtime.nowMs();
    return mapOutcome(outcome, (results) => {
      for (const [index, command] of commands.entries()) {
        this.prefixes.noteCommand(command.name, command.args);
        if (!(results[index] instanceof CacheError)) this.noteResult(command, results[index], startMs);
      }
      return results;
    });
  }

  /** For a key that has been found missing. */
  async whyMissing(key: string): Promise<KeyEvent | null> {
    const departure = this.events().tellsCauses ? await this.departures.of(key) : undefined;
    return departure ? { kind: departure.cause, key, atMs: departure.atMs } : null;
  }

  /** Of all nodes, since this one started. Undefined where the backend tells no causes. */
  async missesByCause(): Promise<MissesByCause | undefined> {
    await this.departures.explainWaiting();
    return this.events().tellsCauses ? { ...this.counts } : undefined;
  }

  async recentTraffic(): Promise<RecentTraffic> {
    await this.departures.explainWaiting();
    return this.prefixes.traffic.recent();
  }

  event(kind: KeyEventKind, key: string | null, atMs: number): void {
    if (kind === 'FLUSHED') {
      this.departures.clear('FLUSHED');
      this.whatIf?.flushed();
      this.costs.noteFlush();
    } else if (kind !== 'WRITTEN' && kind !== 'EXPIRY_CHANGED' && key !== null) this.departures.add(key, kind, atMs);
  }

  /** Other nodes may have found themselves alone meanwhile, and drop their reports until they are greeted. */
  gap(): void {
    this.departures.clear('GAP');
    if (this.stopTicking) this.report(emptyReport(), true);
  }

  traffic(bytes: Buffer): void {
    const message = this.exchange.receive(bytes);
    if (message?.kind === 'TRAFFIC') this.mergeTraffic(message);
    else if (message?.kind === 'PREFIXES') this.prefixes.traffic.merge(message.rows);
    else if (message?.kind === 'COSTS') this.costs.merge(message);
    else if (message) this.handover.receive(message);
  }

  private mergeTraffic(report: TrafficReport): void {
    this.counts.missesAfterEviction += report.missesAfterEviction;
    this.counts.missesAfterExpiry += report.missesAfterExpiry;
    this.whatIf?.add(report);
  }

  private noteResult(command: CheckedCommand, result: unknown, startMs: number): void {
    this.costs.noteCommand(command, result, startMs);
    // The result is that of this command, which the compiler cannot follow.
    KEY_USES[command.name]?.(this.noteSince(startMs), command.args as never, result as never);
  }

  /** A miss is dated before its start and all else by its end, so that its refill comes after it. */
  private noteSince(startMs: number): NoteUse {
    return (action, key, value, expiry) => {
      this.prefixes.note(action, key, this.costs.noteUse(action, key));
      if (action === 'MISS') this.departures.explainSoon({ key, atMs: startMs - 1 });
      else this.recorder.note(action, key, value, expiry);
    };
  }

  private onExplained(miss: Miss, cause: RemovalCause | undefined): void {
    // Under tracking, DELETED stands for evictions too.
    const knownCause = cause === 'DELETED' && !this.events().tellsCauses ? undefined : cause;
    countMiss(this.counts, knownCause);
    this.prefixes.noteMiss(miss.key, knownCause);
    this.recorder.noteMiss(miss, knownCause);
  }

  private report(traffic: TrafficReport, isGreeting = false): void {
    const report = { ...traffic, ...this.whatIf?.rate, sentAtMs: this.context.host.runtime.nowMs() };
    this.exchange.send({ kind: 'TRAFFIC', ...report }, isGreeting);
    this.whatIf?.add(report);
  }

  private readonly tick = (): boolean => {
    const taken = this.recorder.take();
    if (taken) this.report(taken);
    if (this.costs.hasReport) this.exchange.send({ kind: 'COSTS', ...this.costs.takeReport() });
    this.whatIf?.release();
    return false;
  };

  private readonly step = (): boolean => this.whatIf?.step() ?? false;

  private followSetting(): void {
    const { context, host } = this;
    if (context.settings.whatIf === (this.whatIf !== undefined)) return;
    this.whatIf?.close();
    const cache = {
      policies: ['ALLKEYS_LRU', 'ALLKEYS_LFU'] as const,
      clock: context.host.runtime,
      random: context.host.random,
      settings: () => context.settings,
      size: () => sizeOf(context.deployment),
    };
    const wake = (): void => host.scheduler.run(this.step);
    const whatIf = context.settings.whatIf ? new SharedWhatIf(cache, { ...host.insight, wake }) : undefined;
    this.whatIf = whatIf;
    this.recorder.samples = whatIf && ((hash) => whatIf.samples(hash));
  }
}
