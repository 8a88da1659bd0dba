import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeWith } from '../support/requirements';
import { startServer, type TestServer } from '../support/server';
import { startValkey, type TestValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { KEYS, type Step } from './command';
import { KEY_COMMANDS } from './key-commands';

/** To cover more commands, add their table here. */
const anyStep = fc.oneof(...KEY_COMMANDS);
const STEPS = 500;

describeWith('the same answers as Valkey or Redis', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  let server: TestServer;
  let valkey: TestValkey;
  beforeAll(async () => {
    [server, valkey] = await Promise.all([startServer(), startValkey(program)]);
  });
  afterAll(() => Promise.all([server?.stop(), valkey?.stop()]));

  async function valkeyCounters() {
    const info = await valkey.client.info('stats');
    const read = (name: string) => Number(new RegExp(`keyspace_${name}:(\\d+)`).exec(info)?.[1]);
    return { hits: read('hits'), misses: read('misses') };
  }

  async function compare(step: Step, startedAtMs: number, where: string) {
    const [ours, theirs] = await Promise.all([step.onEbbcache(server), step.onValkey(valkey.client)]);
    if (step.unitMs && Number(theirs) > 0 && Number(ours) > 0) {
      const slack = Math.ceil((Date.now() - startedAtMs + 1) / step.unitMs);
      expect(Math.abs(Number(ours) - Number(theirs)), where).toBeLessThanOrEqual(slack);
    } else expect(ours, where).toEqual(theirs);
    if (step.quietMs) await sleep(step.quietMs);
  }

  test.each([
    { seed: 1, expiry: 'SAMPLED' },
    { seed: 2, expiry: 'LAZY' },
    { seed: 3, expiry: 'SAMPLED' },
    { seed: 4, expiry: 'LAZY' },
  ])('to random commands, with the same hits and misses: seed $seed, $expiry expiry', async ({ seed, expiry }) => {
    await server.data(`mutation {
      deleteNamespace(name: "default")
      createNamespace(name: "default", config: { expiry: ${expiry} }) { name }
    }`);
    await valkey.client.flushdb();
    await valkey.client.config('RESETSTAT');
    const startedAtMs = Date.now();
    const uncounted = { hits: 0, misses: 0 };

    for (const [index, step] of fc.sample(anyStep, { seed, numRuns: STEPS }).entries()) {
      const before = step.countsOnValkeyOnly && (await valkeyCounters());
      await compare(step, startedAtMs, `step ${index}: ${step.label}`);
      if (!before) continue;
      const after = await valkeyCounters();
      uncounted.hits += after.hits - before.hits;
      uncounted.misses += after.misses - before.misses;
    }

    const { getMany } = await server.data('query ($keys: [String!]!) { getMany(keys: $keys) }', { keys: KEYS });
    expect(getMany).toEqual(await valkey.client.mget(KEYS));
    const { stats } = await server.data('{ stats { hits misses expiredKeys } }');
    const { hits, misses } = await valkeyCounters();
    expect(stats).toMatchObject({ hits: hits - uncounted.hits, misses: misses - uncounted.misses });
    expect(Math.min(stats.hits, stats.misses, stats.expiredKeys)).toBeGreaterThan(10);
  });
});
