// The commands on a string's value that are conditional, or take or give bytes.
import fc from 'fast-check';
import type { Redis } from 'iovalkey';
import { asBase64, asText, base64, bytesOf, NOT_TEXT } from './bytes';
import { command, documentOf, isOne, KEYS, key, keys } from './command';
import { type Expiry, expireCommand, expiry, expiryFlags, hasSpentTtl, SET_IF_EQUAL } from './key-commands';

const EXPIRY_TYPES = 'ttl: Int, ttlMs: SafeInt, expiresAt: DateTime';
const encoding = fc.constant('BASE64');

/** Runs ARGV[2] on the key if it holds ARGV[1]. DELIFEQ is newer than Redis 7. */
const IF_EQUAL = `if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))`;

/** A read as text changes nothing if the value is one of the first ARGV, which are those that are not text. */
const IF_TEXT = `local value = redis.call('GET', KEYS[1])
  for index = 1, ${NOT_TEXT.length} do if value == ARGV[index] then return value end end
  return redis.call(ARGV[${NOT_TEXT.length + 1}], KEYS[1], unpack(ARGV, ${NOT_TEXT.length + 2}))`;

/** Few enough that a key often holds the one that is named. */
const compared = fc.constantFrom(
  ...['7', ''].map((given) => ({ given, encoding: 'UTF8' })),
  ...[NOT_TEXT[0], Buffer.from('7')].map((bytes) => ({ given: bytes.toString('base64'), encoding: 'BASE64' })),
);
const comparedKey = fc.constantFrom(...KEYS.slice(0, 2));
const comparedBytes = (text: string, encoding: string) => (encoding === 'BASE64' ? bytesOf(text) : text);

const setBytes = command('set bytes', {
  args: fc.record({ key, value: base64, encoding }),
  ebbcache: documentOf('mutation', 'set', 'key: String!, value: String!, encoding: Encoding'),
  valkey: async (client, args) => (await client.set(args.key, bytesOf(args.value))) === 'OK',
});

const setIfBytes = command('set ifValue bytes', {
  args: fc.record({ key, value: base64, ifValue: base64, encoding }),
  ebbcache: documentOf('mutation', 'set', 'key: String!, value: String!, ifValue: String, encoding: Encoding'),
  valkey: async (client, args) =>
    (await client.eval(SET_IF_EQUAL, 1, args.key, bytesOf(args.ifValue), bytesOf(args.value))) === 'OK',
  countsOnValkeyOnly: true,
});

const setManyBytes = command('setMany bytes', {
  args: fc.record({ entries: fc.array(fc.record({ key, value: base64 }), { minLength: 1, maxLength: 4 }), encoding }),
  ebbcache: documentOf('mutation', 'setMany', 'entries: [EntryInput!]!, encoding: Encoding'),
  valkey: (client, { entries }) =>
    Promise.all(entries.map(async (entry) => (await client.set(entry.key, bytesOf(entry.value))) === 'OK')),
});

const getBytes = command('get bytes', {
  args: fc.record({ key, encoding }),
  ebbcache: documentOf('query', 'get', 'key: String!, encoding: Encoding'),
  valkey: (client, args) => client.getBuffer(args.key).then(asBase64),
});

const getManyBytes = command('getMany bytes', {
  args: fc.record({ keys, encoding }),
  ebbcache: documentOf('query', 'getMany', 'keys: [String!]!, encoding: Encoding'),
  valkey: async (client, args) => (await client.mgetBuffer(args.keys)).map(asBase64),
});

const entryAmongWrites = command('entry', {
  args: fc.record({ key, encoding }),
  ebbcache: documentOf('mutation', 'entry', 'key: String!, encoding: Encoding', '{ value }'),
  valkey: async (client, args) => ({ value: asBase64(await client.getBuffer(args.key)) }),
});

function readAndChange(
  client: Redis,
  name: string,
  args: { key: string; encoding: string },
  flags: (string | number)[] = [],
) {
  return args.encoding === 'BASE64'
    ? client.callBuffer(name, args.key, ...flags).then(asBase64)
    : client.callBuffer('EVAL', IF_TEXT, 1, args.key, ...NOT_TEXT, name, ...flags).then(asText);
}

const getdel = (encoding: string) =>
  command('getdel', {
    args: fc.record({ key, encoding: fc.constant(encoding) }),
    ebbcache: documentOf('mutation', 'getdel', 'key: String!, encoding: Encoding'),
    valkey: (client, args) => readAndChange(client, 'GETDEL', args),
    countsDifferently: encoding === 'UTF8',
  });

/** Valkey looks at a TTL only once it has found a string, so a bad one is left out. */
const newExpiry: fc.Arbitrary<Expiry & { persist?: boolean }> = fc.oneof(
  expiry.filter((given) => !hasSpentTtl(given)),
  fc.constantFrom({ persist: true }, {}),
);

const getex = (encoding: string) =>
  command('getex', {
    args: fc.tuple(key, newExpiry).map(([key, expiry]) => ({ key, encoding, ...expiry })),
    ebbcache: documentOf('mutation', 'getex', `key: String!, encoding: Encoding, persist: Boolean, ${EXPIRY_TYPES}`),
    valkey: (client, args) => readAndChange(client, 'GETEX', args, args.persist ? ['PERSIST'] : expiryFlags(args)),
    countsDifferently: encoding === 'UTF8',
  });

const setCompared = command('set compared', {
  args: fc.tuple(comparedKey, compared).map(([key, { given, encoding }]) => ({ key, value: given, encoding })),
  ebbcache: documentOf('mutation', 'set', 'key: String!, value: String!, encoding: Encoding'),
  valkey: async (client, args) => (await client.set(args.key, comparedBytes(args.value, args.encoding))) === 'OK',
});

const delIf = command('delIf', {
  args: fc.tuple(comparedKey, compared).map(([key, { given, encoding }]) => ({ key, value: given, encoding })),
  ebbcache: documentOf('mutation', 'delIf', 'key: String!, value: String!, encoding: Encoding'),
  valkey: (client, args) =>
    client.eval(IF_EQUAL, 1, args.key, comparedBytes(args.value, args.encoding), 'DEL').then(isOne),
  countsOnValkeyOnly: true,
});

const expireIf = command('expireIf', {
  args: fc
    .tuple(comparedKey, compared, expiry)
    .map(([key, { given, encoding }, expiry]) => ({ key, ifValue: given, encoding, ...expiry })),
  ebbcache: documentOf('mutation', 'expire', `key: String!, ifValue: String, encoding: Encoding, ${EXPIRY_TYPES}`),
  valkey: (client, args) =>
    client.eval(IF_EQUAL, 1, args.key, comparedBytes(args.ifValue, args.encoding), ...expireCommand(args)).then(isOne),
  countsOnValkeyOnly: true,
});

const incrby = command('incrby', {
  args: fc.record({ key, by: fc.constantFrom(1, 0, 2 ** 40, -(2 ** 33)) }),
  ebbcache: documentOf('mutation', 'incrby', 'key: String!, by: SafeInt!'),
  valkey: (client, args) => client.incrby(args.key, args.by),
});

export const VALUE_COMMANDS = [
  ...[setBytes, setCompared, delIf, expireIf].map((arbitrary) => ({ weight: 8, arbitrary })),
  ...[setIfBytes, setManyBytes, getBytes, getManyBytes, entryAmongWrites, incrby].map((arbitrary) => ({
    weight: 3,
    arbitrary,
  })),
  ...['UTF8', 'BASE64']
    .flatMap((encoding) => [getex(encoding), getdel(encoding)])
    .map((arbitrary) => ({ weight: 2, arbitrary })),
];
