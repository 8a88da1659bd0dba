import assert from 'node:assert/strict';
import { CacheError } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { MemoryAccount, NEVER, seededRandom } from '../src';
import { allKeys, setUp, type TestEngine } from './support/harness';
import { checkInvariants } from './support/invariants';
import { Model, Refused } from './support/model';
import { MODEL_COMMANDS } from './support/model-commands';
import { type Command, runOn, workload } from './support/workload';

function runOnModel(model: Model, [name, ...args]: Command) {
  if (name === 'run') return Reflect.get(MODEL_COMMANDS, String(args[0]))(model, args[1]);
  return Reflect.apply(Reflect.get(model, name), model, args);
}

function outcome(target: TestEngine | Model, command: Command) {
  try {
    return {
      result: target instanceof Model ? runOnModel(target, command) : runOn(target, command),
    };
  } catch (error) {
    if (error instanceof CacheError) return { refused: error.code };
    if (error instanceof Refused) return { refused: error.message };
    throw error;
  }
}

test.each([
  { seed: 1, keyCount: 10, steps: 30_000 },
  { seed: 2, keyCount: 100, steps: 30_000 },
  { seed: 3, keyCount: 400, steps: 40_000 },
  { seed: 4, keyCount: 20_000, steps: 80_000 },
  { seed: 5, keyCount: 400, steps: 40_000, ceilingBytes: 60_000 },
  { seed: 6, keyCount: 3000, steps: 40_000, ceilingBytes: 300_000 },
])('the engine agrees with a plain map: %j', ({ seed, keyCount, steps, ceilingBytes }) => {
  const ceiling = new MemoryAccount(ceilingBytes);
  const { engine, clock, configure } = setUp({}, { seed, ceiling });
  const { keyspace } = engine;
  const random = seededRandom(seed + 100);
  const next = workload(random, keyCount, clock.nowMs);
  const model = new Model(clock.nowMs);
  let mostLargeContainers = 0;
  let command: Command | undefined;

  // The only keys that the model gives up unasked are those that the engine had a right to remove.
  keyspace.observers.add({
    flushed: () => model.entries.clear(),
    removing(slot, cause) {
      const key = keyspace.table.keyOf(slot);
      if (cause === 'EXPIRED') model.live(key);
      if (cause !== 'EVICTED') return;
      const { policy } = keyspace.settings;
      assert.ok(policy.startsWith('ALLKEYS') || (policy !== 'NOEVICTION' && keyspace.deadlineOf(slot) !== NEVER));
      const ownKey = command?.[0] === 'run' ? (command[2] as { key: string }).key : command?.[1];
      assert.notEqual(key, ownKey, 'a write evicted its own key');
      model.entries.delete(key);
    },
  });

  function runCommand() {
    command = next.command();
    const before = { usedBytes: keyspace.usedBytes, evicted: keyspace.activity.counters.evictedKeys };
    // A change to TIMER reserves its wheel, also past the ceiling.
    const { headroomBytes } = ceiling;
    const actual = outcome(engine, command);
    const evicted = keyspace.activity.counters.evictedKeys - before.evicted;
    if (actual.refused === 'OUT_OF_MEMORY') assert.equal(evicted, 0, 'a refused write evicted');
    else assert.deepEqual(actual, outcome(model, command));
    const limitBytes = keyspace.settings.maxmemory || Number.POSITIVE_INFINITY;
    assert.ok(keyspace.usedBytes <= Math.max(limitBytes, before.usedBytes), 'over maxmemory');
    assert.ok(ceiling.headroomBytes >= Math.min(0, headroomBytes), 'over the ceiling');
    command = undefined;
  }

  for (let step = 0; step < steps; step++) {
    const roll = random();
    if (roll < 0.95) runCommand();
    else if (roll < 0.97) clock.advance(next.clockJumpMs());
    else if (roll < 0.98) engine.expiryStep() || engine.memoryStep();
    else if (roll < 0.997) engine.shrinkStep();
    else if (roll < 0.99995) configure(next.settings());
    else engine.flush();
    model.defaultTtl = keyspace.settings.defaultTtl;
    if (step % 2000 === 0) checkInvariants(engine);
    mostLargeContainers = Math.max(mostLargeContainers, keyspace.largeIfAny?.byId.size ?? 0);
  }

  const keys = allKeys(engine);
  const live = [...model.entries.keys()].filter((key) => model.live(key));
  expect(keys.map(({ key }) => key).sort()).toEqual(live.sort());
  const { expiredKeys, evictedKeys } = engine.stats();
  expect(mostLargeContainers).toBeGreaterThan(1);
  expect(expiredKeys).toBeGreaterThan(100);
  if (keyCount >= 100) expect(evictedKeys).toBeGreaterThan(20);
});
