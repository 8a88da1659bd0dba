import fc from 'fast-check';
import type { Redis } from 'iovalkey';
import type { TestServer } from '../support/server';

interface Traits {
  /** For a time left: the milliseconds in one unit. It may differ by as long as the test has run. */
  unitMs?: number;
  /** How long to wait afterwards, so that a short TTL has passed on both sides before anything looks. */
  quietMs?: number;
  /** Its stand-in on Valkey reads a key, which counts a hit or a miss there. */
  countsOnValkeyOnly?: boolean;
  /** It answers with a list in no set order. */
  isUnordered?: boolean;
}

export interface Command<Args> extends Traits {
  args: fc.Arbitrary<Args>;
  /** A document that takes `args` as its variables, and answers in its first root field; or else a function. */
  ebbcache: string | ((server: TestServer, args: Args) => Promise<unknown>);
  /** The same on Valkey, with the reply in GraphQL's shape. */
  valkey(client: Redis, args: Args): Promise<unknown>;
}

/** A command with its arguments chosen. Each side gives a value, or `{ error: CODE }`. */
export interface Step extends Traits {
  label: string;
  onEbbcache(server: TestServer): Promise<unknown>;
  onValkey(client: Redis): Promise<unknown>;
}

const ERROR_CODES: [RegExp, string][] = [
  [/^WRONGTYPE/, 'WRONG_TYPE'],
  [/not an integer/, 'NOT_AN_INTEGER'],
  [/invalid expire time|syntax error|not compatible/, 'BAD_USER_INPUT'],
];

export function command<Args extends object>(name: string, definition: Command<Args>): fc.Arbitrary<Step> {
  const { args: anyArgs, ebbcache, valkey, ...traits } = definition;
  return anyArgs.map((args) => ({
    label: `${name} ${JSON.stringify(args).slice(0, 300)}`,
    ...traits,
    async onEbbcache(server) {
      if (typeof ebbcache !== 'string') return ebbcache(server, args);
      const { data, errors } = await server.send(ebbcache, args);
      return errors ? { error: errors[0].extensions?.code } : Object.values(data)[0];
    },
    onValkey: (client) =>
      valkey(client, args).catch(({ message }: Error) => ({
        error: ERROR_CODES.find(([pattern]) => pattern.test(message))?.[1] ?? message,
      })),
  }));
}

export const isOne = (reply: unknown) => reply === 1;

export const KEYS = ['a', 'b', 'ab', 'a:1', 'a*', '[a]', 'a\\b', '', ' ', '__proto__', 'nul\0', 'é', '😀'];
export const key = fc.constantFrom(...KEYS);
export const keys = fc.array(key, { minLength: 1, maxLength: 4 });

/** No integer here comes near 2^53, where `incr` departs from Valkey. */
export const value = fc.oneof(
  fc.constantFrom('0', '7', '-3', '4294967296'),
  fc.constantFrom(
    '',
    '007',
    '-0',
    '+1',
    ' 1',
    '1 ',
    '1.0',
    '1e3',
    '0x10',
    'null',
    '\0',
    '\r\n',
    '"\\',
    '\ufeff',
    '👩‍👩‍👧',
  ),
  fc.string({ unit: 'binary', maxLength: 8 }),
  fc.integer({ min: 1, max: 3000 }).map((length) => 'é'.repeat(length)),
);

export const maybe = <T>(arbitrary: fc.Arbitrary<T>, oneIn = 2) =>
  fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });
