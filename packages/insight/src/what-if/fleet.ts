import { type EngineSettings, type EvictionPolicyName, Miniature, type Random, Timeline } from '@ebbcache/engine';
import { isSampled, type SampledEvent } from './sample';

const SIZE_FACTORS = [0.25, 0.5, 1, 2, 4];

/** One policy at one size. */
export interface Trial {
  readonly policy: EvictionPolicyName;
  readonly sizeFactor: number;
  readonly miniature: Miniature;
  /** How many more reads it missed than the real cache did, scaled up to all keys. */
  extraMisses: number;
}

/** The miniatures of one namespace (Waldspurger, Saemundsson, Ahmad and Park, ATC 2017). */
export class Fleet {
  trials: Trial[] = [];
  private halvings = 0;
  private nowMs = 0;
  private readonly time = new Timeline({ nowMs: () => this.nowMs, monotonicMs: () => this.nowMs });
  private readonly missed: Trial[] = [];

  constructor(
    private readonly policies: readonly EvictionPolicyName[],
    private readonly random: Random,
  ) {}

  get mostKeys(): number {
    return Math.max(0, ...this.trials.map(({ miniature }) => miniature.keyCount));
  }

  get reservedBytes(): number {
    return this.trials.reduce((sum, { miniature }) => sum + miniature.reservedBytes, 0);
  }

  get evictions(): number {
    return this.trials.reduce((sum, { miniature }) => sum + miniature.evictions, 0);
  }

  /** Fits the miniatures to a namespace and a sampling rate, a little at each step. They keep the keys that they can. */
  *refit(settings: EngineSettings, roomAt: (sizeFactor: number) => number, halvings: number): Generator<void> {
    const isThinner = halvings > this.halvings;
    this.halvings = halvings;
    const wanted = [...new Set([...this.policies, settings.policy])];
    for (const { miniature } of this.trials.filter(({ policy }) => !wanted.includes(policy))) miniature.release();
    this.trials = wanted.flatMap((policy) => SIZE_FACTORS.map((factor) => this.trialOf(policy, factor, settings)));
    for (const { policy, sizeFactor, miniature } of this.trials) {
      if (isThinner) miniature.keepOnly((hash) => isSampled(hash, halvings));
      miniature.configure({
        ...settings,
        policy,
        maxmemory: Math.max(1, Math.round(roomAt(sizeFactor) / 2 ** halvings)),
        expiry: 'SAMPLED',
      });
      yield;
      while (miniature.tidyStep()) yield;
    }
  }

  /** Returns whether it was a read that counts. */
  play(event: SampledEvent): boolean {
    const { happening, hash, costBytes, deadlineMs } = event;
    if (!isSampled(hash, this.halvings)) return false;
    this.nowMs = event.atMs;
    this.time.advance();
    if (happening === 'HIT' || happening === 'MISS') {
      if (happening === 'HIT') this.playHit(event);
      else for (const trial of this.trials) if (trial.miniature.read(hash)) trial.extraMisses -= 2 ** this.halvings;
      return true;
    }
    for (const { miniature } of this.trials) {
      if (happening === 'REMOVE') miniature.remove(hash);
      else if (happening === 'DEADLINE') miniature.setDeadline(hash, deadlineMs);
      // Where the read before it was a hit, the application would not have written.
      else if (happening === 'WRITE' || !miniature.holds(hash)) miniature.write(hash, costBytes, deadlineMs);
    }
    return false;
  }

  reclaimExpired(): void {
    for (const { miniature } of this.trials) miniature.tidyStep();
  }

  release(): void {
    for (const { miniature } of this.trials) miniature.release();
  }

  /** No `set` follows a real hit, so a miniature that misses refills itself. */
  private playHit({ hash, costBytes, deadlineMs }: SampledEvent): void {
    const { missed } = this;
    missed.length = 0;
    for (const trial of this.trials) if (!trial.miniature.read(hash)) missed.push(trial);
    // A key that none has was written before they were watching.
    const isUnknown = missed.length === this.trials.length;
    for (const trial of missed) {
      if (!isUnknown || trial.sizeFactor < 1) trial.extraMisses += 2 ** this.halvings;
      trial.miniature.write(hash, costBytes, deadlineMs);
    }
  }

  private trialOf(policy: EvictionPolicyName, sizeFactor: number, settings: EngineSettings): Trial {
    const found = this.trials.find((trial) => trial.policy === policy && trial.sizeFactor === sizeFactor);
    return found ?? { policy, sizeFactor, miniature: new Miniature(settings, this.time, this.random), extraMisses: 0 };
  }
}
