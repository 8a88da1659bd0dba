import fc from 'fast-check';
import { command, isOne, value } from './command';
import { fewOrMany, type HOME, inPairs, keyOf, name, names, pairs, rangeOf, score } from './container-arguments';

const onKey = (operation: string, field: string, type: keyof typeof HOME, isUnordered = false) =>
  command(field, {
    args: fc.record({ key: keyOf(type) }),
    ebbcache: `${operation} ($key: String!) { ${field}(key: $key) }`,
    valkey: (client, { key }) => client.call(field, key),
    isUnordered,
  });

const onMember = (field: string, type: keyof typeof HOME, argument: string, shape: (reply: unknown) => unknown) =>
  command(field, {
    args: fc.record({ key: keyOf(type), name }),
    ebbcache: `query ($key: String!, $name: String!) { ${field}(key: $key, ${argument}: $name) }`,
    valkey: (client, args) => client.call(field, args.key, args.name).then(shape),
  });

const withTexts = (field: string, type: keyof typeof HOME, argument: string, texts = names) =>
  command(field, {
    args: fc.record({ key: keyOf(type), texts }),
    ebbcache: `mutation ($key: String!, $texts: [String!]!) { ${field}(key: $key, ${argument}: $texts) }`,
    valkey: (client, args) => client.call(field, args.key, ...args.texts),
  });

const hset = command('hset', {
  args: fc.record({
    key: keyOf('HASH'),
    fields: pairs(value).map((all) => all.map(([field, value]) => ({ field, value }))),
  }),
  ebbcache: 'mutation ($key: String!, $fields: [HashFieldInput!]!) { hset(key: $key, fields: $fields) }',
  valkey: (client, { key, fields }) =>
    client.call('HSET', key, ...fields.flatMap(({ field, value }) => [field, value])),
});

const hgetall = command('hgetall', {
  args: fc.record({ key: keyOf('HASH') }),
  ebbcache: 'query ($key: String!) { hgetall(key: $key) { field value } }',
  // In capitals, or the client makes an object of the reply.
  valkey: async (client, { key }) => inPairs(await client.call('HGETALL', key), (field, value) => ({ field, value })),
  isUnordered: true,
});

const lrange = command('lrange', {
  args: rangeOf('LIST'),
  ebbcache: 'query ($key: String!, $start: Int!, $stop: Int!) { lrange(key: $key, start: $start, stop: $stop) }',
  valkey: (client, { key, start, stop }) => client.lrange(key, start, stop),
});

const ltrim = command('ltrim', {
  args: rangeOf('LIST'),
  ebbcache: 'mutation ($key: String!, $start: Int!, $stop: Int!) { ltrim(key: $key, start: $start, stop: $stop) }',
  valkey: async (client, { key, start, stop }) => (await client.ltrim(key, start, stop)) === 'OK',
});

const zadd = command('zadd', {
  args: fc.record({
    key: keyOf('ZSET'),
    members: pairs(score).map((all) => all.map(([member, score]) => ({ member, score }))),
  }),
  ebbcache: 'mutation ($key: String!, $members: [ScoredMemberInput!]!) { zadd(key: $key, members: $members) }',
  valkey: (client, { key, members }) => client.zadd(key, ...members.flatMap(({ member, score }) => [score, member])),
});

const zrange = command('zrange', {
  args: fc.tuple(rangeOf('ZSET'), fc.boolean()).map(([args, rev]) => ({ ...args, rev })),
  ebbcache: `query ($key: String!, $start: Int!, $stop: Int!, $rev: Boolean!) {
    zrange(key: $key, start: $start, stop: $stop, rev: $rev) { member score }
  }`,
  async valkey(client, { key, start, stop, rev }) {
    const reply = await client.call('ZRANGE', key, start, stop, ...(rev ? ['REV'] : []), 'WITHSCORES');
    return inPairs(reply, (member, score) => ({ member, score: Number(score) }));
  },
});

const FILLS = [
  hset,
  withTexts('lpush', 'LIST', 'values', fewOrMany(value)),
  withTexts('rpush', 'LIST', 'values', fewOrMany(value)),
  withTexts('sadd', 'SET', 'members'),
  zadd,
];

const OTHERS = [
  onMember('hget', 'HASH', 'field', (reply) => reply),
  hgetall,
  onKey('query', 'hlen', 'HASH'),
  withTexts('hdel', 'HASH', 'fields'),
  lrange,
  ltrim,
  onKey('query', 'llen', 'LIST'),
  onKey('mutation', 'lpop', 'LIST'),
  onKey('mutation', 'rpop', 'LIST'),
  onMember('sismember', 'SET', 'member', isOne),
  onKey('query', 'smembers', 'SET', true),
  onKey('query', 'scard', 'SET'),
  withTexts('srem', 'SET', 'members'),
  zrange,
  onMember('zscore', 'ZSET', 'member', (reply) => (reply === null ? null : Number(reply))),
  onKey('query', 'zcard', 'ZSET'),
  withTexts('zrem', 'ZSET', 'members'),
];

export const CONTAINER_COMMANDS = [
  ...FILLS.map((arbitrary) => ({ weight: 24, arbitrary })),
  ...OTHERS.map((arbitrary) => ({ weight: 10, arbitrary })),
];
