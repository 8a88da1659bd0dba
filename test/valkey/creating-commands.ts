// The writes whose TTL applies only if they create the key.
import fc from 'fast-check';
import { command, key } from './command';

const DAY_MS = 86_400_000;

/** Runs ARGV[2] on the key, and gives it a TTL of ARGV[1] ms if that created it. */
const WITH_TTL_IF_NEW = `local isNew = redis.call('EXISTS', KEYS[1]) == 0
  local reply = redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
  if isNew then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
  return reply`;

const lifespan: fc.Arbitrary<{ ttl?: number; ttlMs?: number }> = fc.constantFrom(
  { ttl: DAY_MS / 1000 },
  { ttlMs: 60 * DAY_MS },
);

/** Each field, its other arguments, and the same on Valkey. */
const WRITES: [string, string, (string | number)[]][] = [
  ['incrby', 'by: 3', [3]],
  ['hset', 'fields: [{ field: "a", value: "7" }]', ['a', '7']],
  ['hincrby', 'field: "a", by: 3', ['a', 3]],
  ['lpush', 'values: ["a"]', ['a']],
  ['rpush', 'values: ["a"]', ['a']],
  ['sadd', 'members: ["a"]', ['a']],
  ['zadd', 'members: [{ member: "a", score: 1 }]', [1, 'a']],
  ['zincrby', 'member: "a", by: 2', [2, 'a']],
];

export const CREATING_COMMANDS = WRITES.map(([field, given, words]) => ({
  weight: 2,
  arbitrary: command(`${field} ttl`, {
    args: fc.tuple(key, lifespan).map(([key, lifespan]) => ({ key, ...lifespan })),
    ebbcache: `mutation ($key: String!, $ttl: Int, $ttlMs: SafeInt) { ${field}(key: $key, ${given}, ttl: $ttl, ttlMs: $ttlMs) }`,
    valkey: (client, { key, ttl = 0, ttlMs = ttl * 1000 }) =>
      client.eval(WITH_TTL_IF_NEW, 1, key, ttlMs, field, ...words).then(Number),
    countsOnValkeyOnly: true,
  }),
}));
