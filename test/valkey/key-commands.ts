import fc from 'fast-check';
import type { Redis } from 'iovalkey';
import type { TestServer } from '../support/server';
import { asText } from './bytes';
import { command, isOne, key, keys, maybe, value } from './command';

export interface Expiry {
  ttl?: number;
  ttlMs?: number;
  expiresAt?: string;
}

const DAY_SECONDS = 86_400;

/** Far apart, and past 2^31 and 2^32 ms, so that no delay between the two sides changes which is later. */
const seconds = fc.constantFrom(DAY_SECONDS, 30 * DAY_SECONDS, 60 * DAY_SECONDS, 0, -1);
const instant = fc.constantFrom(
  '2101-01-01T00:00:00.001Z',
  '2101-01-01T01:00:00.001+01:00',
  '2201-01-01T00:00:00Z',
  '2001-01-01T00:00:00Z',
);
const absolute: fc.Arbitrary<Expiry> = fc.record({ expiresAt: instant });
export const expiry: fc.Arbitrary<Expiry> = fc.oneof(
  fc.record({ ttl: seconds }),
  fc.record({ ttlMs: seconds.map((ttl) => ttl * 1000) }),
  absolute,
);

export function expiryFlags({ ttl, ttlMs, expiresAt }: Expiry): (string | number)[] {
  if (ttl !== undefined) return ['EX', ttl];
  if (ttlMs !== undefined) return ['PX', ttlMs];
  return expiresAt ? ['PXAT', Date.parse(expiresAt)] : [];
}

export function expireCommand(given: Expiry): [name: string, amount: string | number] {
  const [flag, amount] = expiryFlags(given);
  return [{ EX: 'EXPIRE', PX: 'PEXPIRE', PXAT: 'PEXPIREAT' }[flag] as string, amount];
}

/** A write takes no TTL that has already run out. */
export const hasSpentTtl = ({ ttl, ttlMs }: Expiry): boolean => (ttl ?? ttlMs ?? 1) <= 0;

/** SET's IFEQ is newer than Redis 7. */
export const SET_IF_EQUAL = `if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('SET', KEYS[1], ARGV[2]) end`;

const set = command('set', {
  args: fc
    .tuple(
      fc.record({
        key,
        value,
        when: maybe(fc.constantFrom('NX', 'XX')),
        keepTtl: maybe(fc.boolean(), 3),
        jitter: maybe(fc.constant(0), 4),
      }),
      maybe(expiry),
    )
    .map(([args, expiry]) => ({ ...args, ...expiry })),
  ebbcache: `mutation ($key: String!, $value: String!, $when: SetCondition, $keepTtl: Boolean, $jitter: Int, $ttl: Int, $ttlMs: SafeInt, $expiresAt: DateTime) {
    set(key: $key, value: $value, when: $when, keepTtl: $keepTtl, jitter: $jitter, ttl: $ttl, ttlMs: $ttlMs, expiresAt: $expiresAt)
  }`,
  async valkey(client, args) {
    const flags = [...expiryFlags(args), ...(args.when ? [args.when] : []), ...(args.keepTtl ? ['KEEPTTL'] : [])];
    return (await client.call('SET', args.key, args.value, ...flags)) === 'OK';
  },
  isBad: (args) => hasSpentTtl(args) || (args.keepTtl === true && expiryFlags(args).length > 0),
});

const setIfValue = command('set ifValue', {
  args: fc.record({ key, value, ifValue: fc.constantFrom('0', '7', '-3', '1', '') }),
  ebbcache:
    'mutation ($key: String!, $value: String!, $ifValue: String) { set(key: $key, value: $value, ifValue: $ifValue, persist: true) }',
  valkey: async (client, args) => (await client.eval(SET_IF_EQUAL, 1, args.key, args.ifValue, args.value)) === 'OK',
  countsOnValkeyOnly: true,
});

const setMany = command('setMany', {
  args: fc.record({ entries: fc.array(fc.record({ key, value, ttl: maybe(seconds) }), { maxLength: 4 }) }),
  ebbcache: async (server, args) =>
    (await server.send('mutation ($entries: [EntryInput!]!) { setMany(entries: $entries) }', args)).data.setMany,
  valkey: (client, { entries }) =>
    Promise.all(
      entries.map((entry) =>
        client.call('SET', entry.key, entry.value, ...expiryFlags(entry)).then(
          () => true,
          () => null,
        ),
      ),
    ),
});

export const conditions = fc.uniqueArray(fc.constantFrom('NX', 'XX', 'GT', 'LT'), { maxLength: 2 });
export const conditionsClash = (when: string[]): boolean =>
  when.length === 2 && (when.includes('NX') || !when.includes('XX'));

const expire = command('expire', {
  args: fc
    .tuple(key, conditions, expiry, absolute)
    // Whether one TTL is greater than the same TTL given earlier depends on whether a millisecond has passed.
    .map(([key, when, any, absolute]) => ({
      key,
      when,
      ...(when.includes('GT') || when.includes('LT') ? absolute : any),
    })),
  ebbcache: `mutation ($key: String!, $when: [ExpireCondition!], $ttl: Int, $ttlMs: SafeInt, $expiresAt: DateTime) {
    expire(key: $key, when: $when, ttl: $ttl, ttlMs: $ttlMs, expiresAt: $expiresAt)
  }`,
  valkey(client, args) {
    const [name, amount] = expireCommand(args);
    return client.call(name, args.key, amount, ...args.when).then(isOne);
  },
  isBad: ({ when }) => conditionsClash(when),
});

async function listKeys(server: TestServer, args: { pattern: string; first: number }): Promise<string[]> {
  const found = new Set<string>();
  for (let after: string | undefined; ; ) {
    const { keys: page } = await server.data(
      'query ($pattern: String!, $first: Int!, $after: String) { keys(pattern: $pattern, first: $first, after: $after) { nodes { key } pageInfo { hasNextPage endCursor } } }',
      { ...args, after },
    );
    for (const node of page.nodes) found.add(node.key);
    if (!page.pageInfo.hasNextPage) return [...found].sort();
    after = page.pageInfo.endCursor;
  }
}

/** Valkey's globs match bytes, not characters; and on the empty key its `*` and `**` disagree. */
const comparable = (found: string[]) => found.filter((key) => /^[\0-~]+$/.test(key));

const glob = command('keys', {
  args: fc.record({
    pattern: fc.string({
      unit: fc.constantFrom('*', '*', '*', '?', 'a', 'b', ':', '[a-c]', '[^a]', '[ :]', '\\*', '\\[', '\\\\'),
      minLength: 1,
      maxLength: 3,
    }),
    first: fc.constantFrom(3, 100),
  }),
  ebbcache: async (server, args) => comparable(await listKeys(server, args)),
  valkey: async (client, { pattern }) => comparable(await client.keys(pattern)).sort(),
});

const onKey = (
  operation: string,
  name: string,
  valkey: (client: Redis, key: string) => Promise<unknown>,
  unitMs?: number,
) =>
  command(name, {
    args: fc.record({ key }),
    ebbcache: `${operation} ($key: String!) { ${name}(key: $key) }`,
    valkey: (client, args) => valkey(client, args.key),
    unitMs,
  });

const READS = [
  onKey('query', 'get', (client, key) => client.getBuffer(key).then(asText)),
  onKey('query', 'exists', (client, key) => client.exists(key).then(isOne)),
  onKey('query', 'ttl', (client, key) => client.ttl(key), 1000),
  onKey('query', 'pttl', (client, key) => client.pttl(key), 1),
  command('getMany', {
    args: fc.record({ keys }),
    ebbcache: 'query ($keys: [String!]!) { getMany(keys: $keys) }',
    valkey: (client, args) => client.mgetBuffer(args.keys).then((all) => all.map(asText)),
  }),
];

const flush = command('flush', {
  args: fc.constant({}),
  ebbcache: 'mutation { flushNamespace(name: "default") }',
  valkey: async (client) => (await client.flushdb()) === 'OK',
  isNeverAtomic: true,
});

const BRIEF_TTL_MS = 5;
const expireSoon = command('expire soon', {
  args: fc.record({ key, other: key, value }).filter(({ key, other }) => key !== other),
  ebbcache: `mutation ($key: String!, $other: String!, $value: String!) {
    expire(key: $key, ttlMs: ${BRIEF_TTL_MS})
    set(key: $other, value: $value, ttlMs: ${BRIEF_TTL_MS})
  }`,
  async valkey(client, args) {
    await client.set(args.other, args.value, 'PX', BRIEF_TTL_MS);
    return isOne(await client.pexpire(args.key, BRIEF_TTL_MS));
  },
  quietMs: BRIEF_TTL_MS + 2,
  isNeverAtomic: true,
});

export const KEY_COMMANDS = [
  ...READS.map((arbitrary) => ({ weight: 4, arbitrary })),
  { weight: 14, arbitrary: set },
  { weight: 4, arbitrary: setIfValue },
  { weight: 4, arbitrary: setMany },
  { weight: 10, arbitrary: expire },
  { weight: 4, arbitrary: glob },
  { weight: 3, arbitrary: expireSoon },
  { weight: 1, arbitrary: flush },
  { weight: 3, arbitrary: onKey('mutation', 'persist', (client, key) => client.persist(key).then(isOne)) },
  {
    weight: 6,
    arbitrary: command('incr', {
      args: fc.record({ key, by: fc.constantFrom(1, 0, -8, 2 ** 31 - 1) }),
      ebbcache: 'mutation ($key: String!, $by: Int!) { incr(key: $key, by: $by) }',
      valkey: (client, args) => client.incrby(args.key, args.by),
    }),
  },
  {
    weight: 2,
    arbitrary: command('del', {
      args: fc.record({ keys }),
      ebbcache: 'mutation ($keys: [String!]!) { del(keys: $keys) }',
      valkey: (client, args) => client.del(args.keys),
    }),
  },
];
