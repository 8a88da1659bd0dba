import type { KeyEvent } from '@ebbcache/commands';
import type { KeyspaceView } from '@ebbcache/engine';
import { Departures, KeyspaceWhatIf, type Prediction } from '@ebbcache/insight';
import type { InsightAllowance } from '../insight-allowance';
import type { Scheduler } from './scheduler';
import { secretSeed } from './seed';

/** The observers that explain one namespace: why keys went, and what other settings would do. */
export class Insight {
  readonly departures: Departures;
  private whatIf: KeyspaceWhatIf | undefined;

  constructor(
    private readonly keyspace: KeyspaceView,
    private readonly scheduler: Scheduler,
    private readonly allowance: InsightAllowance,
  ) {
    this.departures = new Departures(keyspace, allowance.account, secretSeed());
  }

  /** After loading, whose replayed removals are no news. */
  start(): void {
    this.keyspace.observers.add(this.departures);
  }

  runWhatIf(isOn: boolean): void {
    if (isOn) {
      this.whatIf ??= new KeyspaceWhatIf(this.keyspace, {
        ...this.allowance,
        wake: () => this.scheduler.run(this.step),
      });
      return;
    }
    this.whatIf?.close();
    this.whatIf = undefined;
  }

  readonly step = (): boolean => this.whatIf?.step() ?? false;

  get prediction(): Prediction | null {
    return this.whatIf?.prediction ?? null;
  }

  whyMissing(key: string): KeyEvent | null {
    const departure = this.departures.whyMissing(key);
    return departure ? { kind: departure.cause, key, atMs: departure.atMs } : null;
  }
}
