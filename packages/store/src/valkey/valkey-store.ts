import {
  type ArgsOf,
  CacheError,
  type Caller,
  type CheckedCommand,
  type CommandName,
  type Outcome,
  type ResultOf,
} from '@ebbcache/commands';
import type { KeySurvey, Prediction } from '@ebbcache/insight';
import { WaitingClaims } from '../claims/waiting-claims';
import { EventLog } from '../events/event-log';
import { EventReader } from '../events/event-reader';
import { LiveValues } from '../live/live-values';
import { SerialByName } from '../serial-by-name';
import type { NamespaceSettings } from '../settings/definitions';
import type { StoreStatus } from '../status';
import type { Store, StoreIdentity, StoreStats } from '../store';
import { executeAtomically } from './atomic/execute-atomically';
import { executeCommand } from './commands';
import { leaseSource } from './commands/refills';
import type { Context } from './context';
import { unsupported } from './errors';
import { flushAndAnnounce } from './events/announce';
import { BackendEvents } from './events/backend-events';
import { assertKindsHeard, FEATURES_BY_HEARING } from './events/offers';
import type { InsightHost, ValkeyHost } from './host';
import { BackendInsight } from './insight/backend-insight';
import { BackendChanges } from './live/backend-changes';
import { GetBatcher } from './reads/get-batcher';
import { survey } from './reads/survey';
import { ValueSizes } from './reads/values';
import { Lacks } from './requirements/lacks';
import { Configurer, type ReadStoredSettings } from './settings/configurer';
import { StatsTracker } from './stats';
import { countTags } from './tags/count-tags';
import { countLogKeys } from './tags/invalidation-log';
import { StampChecks } from './tags/stamp-checks';
import { IndexSweeper } from './tags/sweeper';
import { Deployment } from './transport/deployment';
import { backlogBytesOf, healthOf } from './transport/health';
import { usedMemoryOf } from './transport/info';
import { Router } from './transport/router';
import { prepareTags } from './transport/slots';

const SHRINK_POLL_MS = 50;
const MAX_SHRINK_POLLS = 1200;

/** A namespace on Valkey or Redis. No command depends on its memory, so any number of processes can serve one. */
export class ValkeyStore implements Store {
  private readonly context: Context;
  private readonly configurer: Configurer;
  private readonly lacks: Lacks;
  private readonly tracker: StatsTracker;
  private readonly insight: BackendInsight;
  private readonly events: BackendEvents;
  private readonly eventLog: EventLog;
  private readonly claims = new WaitingClaims(leaseSource(() => this.context));
  private readonly changes = new BackendChanges(() => this.context);

  constructor(
    private readonly identity: StoreIdentity,
    settings: NamespaceSettings,
    host: ValkeyHost & InsightHost,
    readStored?: ReadStoredSettings,
  ) {
    const deployment = new Deployment(host, () => {
      this.tracker.record();
      void this.configurer.sync();
      this.context.tags.sweeper.tick();
      this.events.onLayout();
      void this.lacks.check();
    });
    this.context = {
      host,
      deployment,
      router: new Router(deployment),
      settings,
      claims: this.claims,
      gets: new GetBatcher(),
      valueSizes: new ValueSizes(),
      longTakes: new SerialByName('reads of this key'),
      live: new LiveValues(this.changes, host.runtime),
      tags: { checks: new StampChecks(() => this.context), sweeper: new IndexSweeper(() => this.context) },
      readEvents: (args, prefixes) => {
        assertKindsHeard(host.name, this.events.hearing, args.kinds);
        return new EventReader(this.eventLog, args, prefixes);
      },
      departureOf: (key) => this.insight.whyMissing(key),
      costMsOf: (key) => this.insight.costs.costMsOf(key),
    };
    this.configurer = new Configurer(this.context, readStored);
    this.lacks = new Lacks(deployment);
    this.tracker = new StatsTracker(deployment);
    this.insight = new BackendInsight(identity, this.context, host, () => this.events);
    this.events = new BackendEvents(this.context, this.insight);
    this.eventLog = new EventLog(this.events, host.runtime);
  }

  /** The keys stay in the backend, so there are only their costs to read. */
  load(): Promise<void> {
    return this.insight.load();
  }

  start(): Promise<void> {
    prepareTags();
    this.insight.start();
    return this.context.deployment.start(async () => {
      this.tracker.record();
      await Promise.all([this.configurer.sync(), this.lacks.check(), this.events.ready()]);
    });
  }

  execute<Name extends CommandName>(name: Name, args: ArgsOf<Name>, caller: Caller): Outcome<ResultOf<Name>> {
    return this.insight.observe(name, args, caller, executeCommand(this.context, name, args, caller));
  }

  executeAtomically(commands: readonly CheckedCommand[]): Outcome<unknown[]> {
    return this.insight.observeAtomic(commands, executeAtomically(this.context, commands));
  }

  async stats(): Promise<StoreStats> {
    const { deployment } = this.context;
    const [missesByCause, logKeys, tagKeys] = await Promise.all([
      this.insight.missesByCause(),
      countLogKeys(this.context),
      this.context.tags.sweeper.isInUse ? countTags(this.context) : 0,
      deployment.poll(),
    ]);
    const { state, message } = healthOf(deployment);
    if (state === 'UNAVAILABLE') throw new CacheError('BACKEND_UNAVAILABLE', String(message));
    const reported = this.tracker.read({ keys: logKeys + tagKeys, keysWithTtl: logKeys });
    return { ...reported, ...missesByCause, ...this.insight.costs.totals };
  }

  status(): StoreStatus {
    const { deployment } = this.context;
    const [health, { trouble, notices }] = [healthOf(deployment), this.lacks];
    return {
      ...(trouble && health.state === 'READY' ? { state: 'DEGRADED', message: trouble } : health),
      supports: ['TAGS', 'REFRESH_AFTER', 'WHAT_IF', ...FEATURES_BY_HEARING[this.events.hearing]],
      settingLimits: this.configurer.limits,
      notices: [...notices, ...this.configurer.notices],
      backlogBytes: backlogBytesOf(deployment),
      departureHorizon: this.insight.departureHorizon,
    };
  }

  survey(): Promise<KeySurvey> {
    return survey(this.context, () => this.insight.recentTraffic());
  }

  whatIf(): Prediction | null {
    return this.insight.prediction;
  }

  flush(): Promise<void> {
    return flushAndAnnounce(this.context);
  }

  async save(): Promise<void> {
    throw unsupported('save', 'the backend saves as its own configuration says');
  }

  /** Without waiting for the next periodic save. Never rejects. */
  saveCosts(): Promise<void> {
    return this.insight.costFile.save();
  }

  configure(settings: NamespaceSettings, commit: () => Promise<void>): Promise<void> {
    return this.configurer.change(settings, commit);
  }

  /** The backend evicts by itself, in slices. This waits for as long as that brings it nearer to its limit. */
  async shrink(): Promise<void> {
    const { deployment, host } = this.context;
    let lastExcessBytes = Number.POSITIVE_INFINITY;
    for (let polls = 0; polls < MAX_SHRINK_POLLS; polls++) {
      await deployment.poll();
      const excessBytes = deployment.shards.reduce((sum, { primary: { info } }) => {
        const limitBytes = info.number('maxmemory') || Number.POSITIVE_INFINITY;
        return sum + Math.max(0, usedMemoryOf(info) - limitBytes);
      }, 0);
      if (excessBytes === 0 || excessBytes >= lastExcessBytes) return;
      lastExcessBytes = excessBytes;
      await new Promise<void>((resolve) => host.runtime.after(SHRINK_POLL_MS, resolve));
    }
  }

  close(): Promise<void> {
    this.stop();
    return this.insight.costFile.close();
  }

  /** The keys are the deployment's, and stay. */
  destroy(): Promise<void> {
    this.stop();
    return this.insight.costFile.destroy();
  }

  private stop(): void {
    const gone = new CacheError('NAMESPACE_NOT_FOUND', `The namespace "${this.identity.name}" is gone.`);
    this.claims.rejectAll(gone);
    this.context.live.failAll(gone);
    this.changes.close();
    this.eventLog.close();
    this.events.close();
    this.insight.close();
    this.context.deployment.close();
  }
}
