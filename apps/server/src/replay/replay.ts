import { CacheError, INTERNAL_CALLER, runToEnd } from '@ebbcache/commands';
import { Engine, type EngineSettings, type EvictionPolicyName, seededRandom } from '@ebbcache/engine';

/** What a trace does not record. */
export interface Conditions {
  valueBytes: number;
  traceRequestsPerSecond: number;
  seed: number;
}

export interface ReplayResult {
  policy: EvictionPolicyName;
  maxmemory: number;
  samples: number;
  requests: number;
  hits: number;
  misses: number;
  hitRate: number;
  evictions: number;
  refusedWrites: number;
  residentKeys: number;
  usedMemory: number;
  /** In real time, of the engine alone. */
  requestsPerSecond: number;
}

/** Every key has an expiry, so that the VOLATILE policies may evict it, but none lives to see it. */
const TTL_SECONDS = 1000 * 365 * 24 * 60 * 60;

/** Plays one pass over the keys through an engine for each of the settings, from a cold start. */
export async function replay(
  batches: AsyncIterable<string[]> | Iterable<string[]>,
  candidates: readonly EngineSettings[],
  conditions: Conditions,
): Promise<ReplayResult[]> {
  const players = candidates.map((settings) => new Player(settings, conditions));
  for await (const keys of batches) {
    for (const player of players) player.play(keys);
  }
  return players.map((player) => player.result());
}

/** An application that reads through one engine, on a clock that only requests move. */
class Player {
  private readonly engine: Engine;
  private readonly value: string;
  private requests = 0;
  private busyMs = 0;

  constructor(
    private readonly settings: EngineSettings,
    { valueBytes, traceRequestsPerSecond, seed }: Conditions,
  ) {
    const nowMs = (): number => Math.floor((this.requests * 1000) / traceRequestsPerSecond);
    this.engine = new Engine({ settings, clock: { nowMs, monotonicMs: nowMs }, random: seededRandom(seed) });
    this.value = 'v'.repeat(valueBytes);
  }

  play(keys: readonly string[]): void {
    const startMs = performance.now();
    for (const key of keys) {
      this.requests++;
      if (this.engine.execute('get', { key }, INTERNAL_CALLER) === null) this.fill(key);
    }
    this.busyMs += performance.now() - startMs;
  }

  result(): ReplayResult {
    const { policy, maxmemory, samples } = this.settings;
    const { hits, misses, evictedKeys, rejectedWrites, keys, usedMemory } = this.engine.stats();
    return {
      policy,
      maxmemory,
      samples,
      requests: this.requests,
      hits,
      misses,
      hitRate: hits / this.requests,
      evictions: evictedKeys,
      refusedWrites: rejectedWrites,
      residentKeys: keys,
      usedMemory,
      requestsPerSecond: Math.round((this.requests * 1000) / this.busyMs),
    };
  }

  private fill(key: string): void {
    try {
      runToEnd(this.engine.execute('set', { key, value: this.value, ttl: TTL_SECONDS }, INTERNAL_CALLER));
    } catch (error) {
      // The engine has counted the refusal.
      if (!(error instanceof CacheError && error.code === 'OUT_OF_MEMORY')) throw error;
    }
  }
}
