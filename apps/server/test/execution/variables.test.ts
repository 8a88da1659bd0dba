import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startRoutes } from './routes';

const RUNS = 100;

/** Mostly what the type allows, so that requests get as far as running; now and then anything at all. */
const mostly = (valid: fc.Arbitrary<unknown>) =>
  fc.oneof(
    { weight: 16, arbitrary: valid },
    { weight: 1, arbitrary: fc.constantFrom(null, undefined) },
    {
      weight: 1,
      arbitrary: fc.oneof(
        fc.jsonValue({ maxDepth: 2 }),
        fc.constantFrom([], {}, [[]], [null], 2 ** 31, 2 ** 53, 1.5, '1'),
      ),
    },
  );
const optional = (valid: fc.Arbitrary<unknown>) => mostly(fc.option(valid, { nil: undefined, freq: 2 }));
const listOf = (item: fc.Arbitrary<unknown>) => mostly(fc.oneof(fc.array(item, { maxLength: 3 }), item));

const text = mostly(fc.constantFrom('a', 'b', 'c', '', '7', '__proto__', '\ud800', '😀'));
const int = optional(fc.integer({ min: -2, max: 100 }));
const safeInt = optional(fc.oneof(fc.nat(), fc.maxSafeInteger()));
const date = optional(
  fc.date({ min: new Date('2029'), max: new Date('2032'), noInvalidDate: true }).map((at) => at.toISOString()),
);
const entry = mostly(fc.record({ key: text, value: text, ttl: int }));
const position = mostly(fc.integer({ min: -3, max: 3 }));

const DOCUMENTS: [string, Record<string, fc.Arbitrary<unknown>>][] = [
  [
    'query ($key: String = "a", $keys: [String!]!, $first: Int) { get(key: $key) getMany(keys: $keys) pair: getMany(keys: [$key, "b"]) keys(first: $first) { nodes { key } } }',
    { key: text, keys: listOf(text), first: int },
  ],
  [
    'mutation ($key: String!, $value: String!, $ms: SafeInt, $at: DateTime, $when: SetCondition, $keep: Boolean, $by: Int) { set(key: $key, value: $value, ttlMs: $ms, expiresAt: $at, when: $when, keepTtl: $keep) incr(key: $key, by: $by) entry(key: $key) { value expiresAt } }',
    {
      key: text,
      value: text,
      ms: safeInt,
      at: date,
      when: optional(fc.constantFrom('NX', 'XX')),
      keep: optional(fc.boolean()),
      by: int,
    },
  ],
  [
    'mutation ($entries: [EntryInput!]!, $entry: EntryInput = { key: "d", value: "4" }, $when: [ExpireCondition!]) { setMany(entries: $entries) one: setMany(entries: [$entry]) expire(key: "a", ttl: 50, when: $when) }',
    { entries: listOf(entry), entry, when: listOf(fc.constantFrom('NX', 'XX', 'GT', 'LT')) },
  ],
  [
    'mutation ($fields: [HashFieldInput!]!, $members: [ScoredMemberInput!]!) { hset(key: "hash", fields: $fields) zadd(key: "zset", members: $members) }',
    {
      fields: listOf(mostly(fc.record({ field: text, value: text }))),
      members: listOf(mostly(fc.record({ member: text, score: mostly(fc.double()) }))),
    },
  ],
  [
    'mutation ($key: String!, $texts: [String!]!, $stop: Int!) { lpush(key: $key, values: $texts) ltrim(key: $key, start: 0, stop: $stop) rpop(key: $key) sadd(key: "set", members: $texts) zrem(key: "zset", members: $texts) }',
    { key: text, texts: listOf(text), stop: position },
  ],
  [
    'query ($start: Int!, $stop: Int!, $rev: Boolean!, $name: String!) { lrange(key: "list", start: $start, stop: $stop) zrange(key: "zset", start: $start, stop: $stop, rev: $rev) { member score } hget(key: "hash", field: $name) }',
    { start: position, stop: position, rev: mostly(fc.boolean()), name: text },
  ],
  [
    'mutation ($config: NamespaceConfigInput!) { configureNamespace(name: "default", config: $config) { config { policy maxmemory samples } } }',
    {
      config: mostly(
        fc.record({
          policy: optional(fc.constantFrom('NOEVICTION', 'ALLKEYS_LFU')),
          maxmemory: optional(fc.constantFrom('1mb', 2 ** 33, '1,5gb')),
          samples: int,
        }),
      ),
    },
  ],
];

test.each(DOCUMENTS)('random variables get one answer everywhere: %#', async (query, variables) => {
  const { compare } = await startRoutes();
  let runCount = 0;
  await fc.assert(
    fc.asyncProperty(fc.record(variables), async (variables) => {
      if ((await compare({ query, variables })).answer.data) runCount++;
    }),
    { seed: 20_300_101, numRuns: RUNS, endOnFailure: true },
  );
  expect(runCount).toBeGreaterThan(RUNS / 3);
  expect(runCount).toBeLessThan(RUNS);
});
