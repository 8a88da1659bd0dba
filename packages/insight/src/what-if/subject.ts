import type { EngineSettings, EvictionPolicyName, Random } from '@ebbcache/engine';

/** What a what-if knows of its namespace, beside the traffic. */
export interface WhatIfSubject {
  /** Those that are tried beside the present one. */
  readonly policies: readonly EvictionPolicyName[];
  readonly settings: EngineSettings;
  readonly random: Random;
  /** That of the traffic which the sampler is being given. */
  readonly time: { readonly nowMs: number; readonly elapsedMs: number };
  readonly usedBytes: number;
  readonly keyCount: number;
  /** Brings `time` up to date, and gives the present time. */
  advanceTime(): number;
  /** How much of the keys fits in a limit, by the costs that the sampler is given. */
  roomWithin(limitBytes: number): number;
}
