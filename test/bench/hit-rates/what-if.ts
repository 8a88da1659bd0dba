import { entryCostBytes, MemoryAccount, seededRandom } from '@ebbcache/engine';
import { KeyspaceWhatIf, WhatIfBudget } from '@ebbcache/insight';
import { DEFAULT_SETTINGS } from '@ebbcache/store';
import { replay } from '../../../apps/server/src/replay/replay';
import { TimedEngine } from '../engine-timing';

const VALUE_BYTES = 100;
const REQUESTS_PER_SECOND = 100_000;
const REQUESTS_PER_STEP = 1000;

/** How far each prediction after a trace is from a real run of that policy and size, in points of hit rate. */
export async function whatIfErrors(keys: string[], capacity: number, seed: number): Promise<number[]> {
  let requests = 0;
  const nowMs = (): number => Math.floor((requests * 1000) / REQUESTS_PER_SECOND);
  const settings = { ...DEFAULT_SETTINGS, maxmemory: capacity * entryCostBytes(1, VALUE_BYTES) };
  const engine = new TimedEngine({ settings, clock: { nowMs, monotonicMs: nowMs }, random: seededRandom(seed) });
  const whatIf = new KeyspaceWhatIf(engine.view, {
    budget: new WhatIfBudget(),
    account: new MemoryAccount(),
    wake() {},
  });
  const value = 'v'.repeat(VALUE_BYTES);
  for (const key of keys) {
    if (engine.get(key) === null) engine.set(key, value);
    if (++requests % REQUESTS_PER_STEP === 0) while (whatIf.step());
  }
  const points = whatIf.prediction?.points ?? [];
  if (points.length === 0) throw new Error('The what-if has no answer.');
  const real = await replay(
    [keys],
    points.map(({ policy, maxmemory }) => ({ ...settings, policy, maxmemory })),
    { valueBytes: VALUE_BYTES, traceRequestsPerSecond: REQUESTS_PER_SECOND, seed },
  );
  return points.map(({ hitRate }, index) => 100 * Math.abs(hitRate - real[index].hitRate));
}
