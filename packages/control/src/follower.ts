import type { Cancel } from '@ebbcache/commands';
import type { Log, Runtime } from '@ebbcache/store';
import type { Database } from './database';

const POLL_MS = 200;

/**
 * Calls `sync` whenever another node may have changed the database. Polling needs no connection of its own to keep
 * alive, and misses nothing after an outage.
 */
export class Follower {
  private revision: number | undefined;
  private isFailing = false;
  private isStopped = false;
  private cancelWait: Cancel | undefined;
  private polling: Promise<void>;
  /** Resolves after the first look, also if that failed. */
  readonly started: Promise<void>;

  constructor(
    private readonly what: string,
    private readonly sync: () => Promise<void>,
    private readonly host: { database: Database; runtime: Runtime; log: Log },
  ) {
    this.polling = this.poll();
    this.started = this.polling;
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.cancelWait?.();
    await this.polling;
  }

  private async poll(): Promise<void> {
    const { database, runtime, log } = this.host;
    try {
      const revision = await database.readRevision();
      if (revision !== this.revision) await this.sync();
      this.revision = revision;
      if (this.isFailing) log.warn(`Changes to ${this.what} on other nodes arrive again.`);
      this.isFailing = false;
    } catch (error) {
      if (!this.isFailing)
        log.warn(`Changes to ${this.what} on other nodes do not arrive. ${(error as Error).message}`);
      this.isFailing = true;
    }
    if (this.isStopped) return;
    this.cancelWait = runtime.after(POLL_MS, () => {
      this.polling = this.poll();
    });
  }
}
