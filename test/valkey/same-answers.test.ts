import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeWith } from '../support/requirements';
import { startServer, type TestServer } from '../support/server';
import { startValkey, type TestValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { KEYS, type Step } from './command';
import { CONTAINER_COMMANDS } from './container-commands';
import { KEY_COMMANDS } from './key-commands';

/** Strings also run alone, because among containers most of their commands are WRONG_TYPE. */
const MIXES = {
  strings: { anyStep: fc.oneof(...KEY_COMMANDS), steps: 500 },
  'all types': { anyStep: fc.oneof(...KEY_COMMANDS, ...CONTAINER_COMMANDS), steps: 2000 },
};
const MAX_PACKED_MEMBERS = 128;
/** So that a change to the mix cannot quietly stop covering a form. */
const MUST_REACH = ['hlen', 'llen', 'scard', 'zcard'].flatMap((field) =>
  ['few', 'many', '{"error":"WRONG_TYPE"}'].map((kind) => `${field} ${kind}`),
);

function kindOf(answer: unknown): string {
  if (typeof answer !== 'number' || answer === 0) return JSON.stringify(answer).slice(0, 30);
  return answer > MAX_PACKED_MEMBERS ? 'many' : 'few';
}

const sorted = (answer: unknown) =>
  Array.isArray(answer) ? answer.map((item) => JSON.stringify(item)).sort() : answer;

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
    } else if (step.isUnordered) expect(sorted(ours), where).toEqual(sorted(theirs));
    else expect(ours, where).toEqual(theirs);
    if (step.quietMs) await sleep(step.quietMs);
    return ours;
  }

  test.each([
    { mix: 'strings', seed: 1, expiry: 'SAMPLED' },
    { mix: 'strings', seed: 2, expiry: 'LAZY' },
    { mix: 'strings', seed: 3, expiry: 'TIMER' },
    { mix: 'all types', seed: 4, expiry: 'SAMPLED' },
    { mix: 'all types', seed: 5, expiry: 'LAZY' },
    { mix: 'all types', seed: 6, expiry: 'TIMER' },
  ] as const)('to random commands, hits and misses too: $mix, seed $seed, $expiry', async ({ mix, seed, expiry }) => {
    const { anyStep, steps } = MIXES[mix];
    await server.data(`mutation {
      deleteNamespace(name: "default")
      createNamespace(name: "default", config: { expiry: ${expiry} }) { name }
    }`);
    await valkey.client.flushdb();
    await valkey.client.config('RESETSTAT');
    const startedAtMs = Date.now();
    const uncounted = { hits: 0, misses: 0 };
    const reached = new Set<string>();

    for (const [index, step] of fc.sample(anyStep, { seed, numRuns: steps }).entries()) {
      const before = step.countsOnValkeyOnly && (await valkeyCounters());
      const answer = await compare(step, startedAtMs, `step ${index}: ${step.label}`);
      reached.add(`${step.label.split(' ')[0]} ${kindOf(answer)}`);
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
    if (mix === 'all types') expect([...reached]).toEqual(expect.arrayContaining(MUST_REACH));
  });
});
