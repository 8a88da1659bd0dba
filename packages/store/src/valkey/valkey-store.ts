import { CacheError, type Claim } from '@ebbcache/commands';
import type { KeySurvey } from '@ebbcache/insight';
import type { NamespaceSettings } from '../settings/definitions';
import type { StoreStatus } from '../status';
import type { ClaimRequest, Store, StoreIdentity, StoreStats } from '../store';
import { Claims } from './commands/claims';
import type { Context } from './commands/context';
import { survey } from './commands/inspect';
import { flush } from './commands/keys';
import { ValkeyCommands } from './commands/valkey-commands';
import { tagsUnsupported, unsupported } from './errors';
import type { ValkeyHost } from './host';
import { Configurer } from './settings/configurer';
import { StatsTracker, usedMemoryOf } from './stats';
import { Deployment } from './transport/deployment';
import { healthOf } from './transport/health';
import { Router } from './transport/router';

const SHRINK_POLL_MS = 50;
const MAX_SHRINK_POLLS = 1200;

/** A namespace on Valkey or Redis. It holds no state of any key, so any number of processes can serve one. */
export class ValkeyStore extends ValkeyCommands implements Store {
  protected readonly context: Context;
  private readonly claims: Claims;
  private readonly configurer: Configurer;
  private readonly tracker: StatsTracker;

  constructor(
    private readonly identity: StoreIdentity,
    settings: NamespaceSettings,
    host: ValkeyHost,
  ) {
    super();
    const deployment = new Deployment(host, () => {
      this.tracker.record();
      void this.configurer.sync();
    });
    const wakeWaiters = (key: string): void => this.claims.wake(key);
    this.context = { host, deployment, router: new Router(deployment), settings, wakeWaiters };
    this.claims = new Claims(this.context);
    this.configurer = new Configurer(this.context);
    this.tracker = new StatsTracker(deployment);
  }

  /** The data stays in the backend, so there is nothing to read. */
  async load(): Promise<void> {}

  start(): Promise<void> {
    return this.context.deployment.start(async () => {
      this.tracker.record();
      await this.configurer.sync();
    });
  }

  claim(key: string, request: ClaimRequest): Promise<Claim> {
    return this.claims.claim(key, request);
  }

  release(key: string, lease: string): Promise<boolean> {
    return this.claims.release(key, lease);
  }

  invalidate(): never {
    throw tagsUnsupported();
  }

  keyEvents(): never {
    throw unsupported('key events', "the backend's notifications miss flushes, and can be lost");
  }

  async stats(): Promise<StoreStats> {
    const { deployment } = this.context;
    await deployment.poll();
    const { state, message } = healthOf(deployment);
    if (state === 'UNAVAILABLE') throw new CacheError('BACKEND_UNAVAILABLE', String(message));
    return this.tracker.read();
  }

  status(): StoreStatus {
    return { ...healthOf(this.context.deployment), supports: [], settingLimits: this.configurer.limits };
  }

  survey(): Promise<KeySurvey> {
    return survey(this.context);
  }

  whyMissing(): null {
    return null;
  }

  whatIf(): null {
    return null;
  }

  flush(): Promise<void> {
    return flush(this.context);
  }

  async save(): Promise<void> {
    throw unsupported('save', 'the backend saves as its own configuration says');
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

  async close(): Promise<void> {
    this.claims.rejectAll(new CacheError('NAMESPACE_NOT_FOUND', `The namespace "${this.identity.name}" is gone.`));
    this.context.deployment.close();
  }

  /** The data is the deployment's, and stays. */
  destroy(): Promise<void> {
    return this.close();
  }
}
