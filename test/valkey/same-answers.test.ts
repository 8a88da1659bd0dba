import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeWith } from '../support/requirements';
import { startServer, type TestServer } from '../support/server';
import { startValkey, type TestValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { atomicOf } from './atomic';
import { asBase64 } from './bytes';
import { KEYS, type Step } from './command';
import { CONTAINER_COMMANDS } from './container-commands';
import { CREATING_COMMANDS } from './creating-commands';
import { KEY_COMMANDS } from './key-commands';
import { MEMBER_COMMANDS } from './member-commands';
import { VALUE_COMMANDS } from './value-commands';

function mixOf(...commands: fc.WeightedArbitrary<Step>[]): fc.Arbitrary<Step> {
  const single = fc.oneof(...commands);
  return fc.oneof(
    { weight: 17, arbitrary: single },
    { weight: 2, arbitrary: atomicOf(single, 'mutation') },
    { weight: 1, arbitrary: atomicOf(single, 'query') },
  );
}

/** Strings also run alone, because among containers most of their commands are WRONG_TYPE. */
const MIXES = {
  strings: { anyStep: mixOf(...KEY_COMMANDS, ...VALUE_COMMANDS), steps: 1000 },
  'all types': {
    anyStep: mixOf(...KEY_COMMANDS, ...VALUE_COMMANDS, ...CONTAINER_COMMANDS, ...MEMBER_COMMANDS, ...CREATING_COMMANDS),
    steps: 3000,
  },
};
const MAX_PACKED_MEMBERS = 128;
/** So that a change to the mix cannot quietly stop covering a form. */
const MUST_REACH = {
  strings: ['delIf true', 'expireIf true', 'get {"error":"WRONG_TYPE"}', 'atomic {"error":"BAD_USER_INPUT"}'],
  'all types': ['hlen', 'llen', 'scard', 'zcard'].flatMap((field) =>
    ['few', 'many', '{"error":"WRONG_TYPE"}'].map((kind) => `${field} ${kind}`),
  ),
};

function kindOf(answer: unknown): string {
  if (typeof answer !== 'number' || answer === 0) return JSON.stringify(answer).slice(0, 30);
  return answer > MAX_PACKED_MEMBERS ? 'many' : 'few';
}

describeWith('the same answers as Valkey or Redis', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  let server: TestServer;
  let valkey: TestValkey;
  let backend: TestValkey;
  beforeAll(async () => {
    [valkey, backend] = await Promise.all([startValkey(program), startValkey(program)]);
    server = await startServer({ env: { EBB_BACKENDS: `valkey=redis://127.0.0.1:${backend.port}` } });
  });
  afterAll(() => Promise.all([server?.stop(), valkey?.stop(), backend?.stop()]));

  async function valkeyCounters() {
    const info = await valkey.client.info('stats');
    const read = (name: string) => Number(new RegExp(`keyspace_${name}:(\\d+)`).exec(info)?.[1]);
    return { hits: read('hits'), misses: read('misses') };
  }

  /** Valkey's counters, less ebbcache's if the step may move those too. */
  async function countersAround(step: Step) {
    const theirs = await valkeyCounters();
    if (!step.countsDifferently) return theirs;
    const { stats } = await server.data('{ stats { hits misses } }');
    return { hits: theirs.hits - stats.hits, misses: theirs.misses - stats.misses };
  }

  async function compare(step: Step, startedAtMs: number, where: string) {
    const [ours, theirs] = await Promise.all([step.onEbbcache(server), step.onValkey(valkey.client)]);
    if (step.unitMs && Number(theirs) > 0 && Number(ours) > 0) {
      const slack = Math.ceil((Date.now() - startedAtMs + 1) / step.unitMs);
      expect(Math.abs(Number(ours) - Number(theirs)), where).toBeLessThanOrEqual(slack);
    } else expect(ours, where).toEqual(theirs);
    if (step.quietMs) await sleep(step.quietMs);
    return ours;
  }

  /** `settings` are arguments of `createNamespace`. It gives the hits and misses that only Valkey should have. */
  async function run(mix: keyof typeof MIXES, seed: number, settings: string) {
    const { anyStep, steps } = MIXES[mix];
    await Promise.all([valkey.client.flushdb(), backend.client.flushdb(), valkey.client.config('RESETSTAT')]);
    await server.data(`mutation {
      deleteNamespace(name: "default")
      createNamespace(name: "default", ${settings}) { name }
    }`);
    const startedAtMs = Date.now();
    const uncounted = { hits: 0, misses: 0 };
    const reached = new Set<string>();

    for (const [index, step] of fc.sample(anyStep, { seed, numRuns: steps }).entries()) {
      const before = (step.countsOnValkeyOnly || step.countsDifferently) && (await countersAround(step));
      const answer = await compare(step, startedAtMs, `step ${index}: ${step.label}`);
      reached.add(`${step.label.split(' ')[0]} ${kindOf(answer)}`);
      if (!before) continue;
      const after = await countersAround(step);
      uncounted.hits += after.hits - before.hits;
      uncounted.misses += after.misses - before.misses;
    }

    const { getMany } = await server.data('query ($keys: [String!]!) { getMany(keys: $keys, encoding: BASE64) }', {
      keys: KEYS,
    });
    expect(getMany).toEqual((await valkey.client.mgetBuffer(KEYS)).map(asBase64));
    expect([...reached]).toEqual(expect.arrayContaining(MUST_REACH[mix]));
    return uncounted;
  }

  test.each([
    { mix: 'strings', seed: 1, expiry: 'SAMPLED' },
    { mix: 'strings', seed: 2, expiry: 'LAZY' },
    { mix: 'strings', seed: 3, expiry: 'TIMER' },
    { mix: 'all types', seed: 4, expiry: 'SAMPLED' },
    { mix: 'all types', seed: 5, expiry: 'LAZY' },
    { mix: 'all types', seed: 6, expiry: 'TIMER' },
  ] as const)('to random commands, hits and misses too: $mix, seed $seed, $expiry', async ({ mix, seed, expiry }) => {
    const uncounted = await run(mix, seed, `config: { expiry: ${expiry} }`);
    const { stats } = await server.data('{ stats { hits misses expiredKeys } }');
    const { hits, misses } = await valkeyCounters();
    expect(stats).toMatchObject({ hits: hits - uncounted.hits, misses: misses - uncounted.misses });
    expect(Math.min(stats.hits, stats.misses, stats.expiredKeys)).toBeGreaterThan(10);
  });

  test.each([
    { mix: 'strings', seed: 1 },
    { mix: 'all types', seed: 4 },
  ] as const)('to random commands on a backend: $mix, seed $seed', async ({ mix, seed }) => {
    await run(mix, seed, 'backend: "valkey"');
  });
});
