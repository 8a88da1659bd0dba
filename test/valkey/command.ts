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
  /** Both sides count hits or misses for it, but not the same ones. */
  countsDifferently?: boolean;
}

export interface Command<Args> extends Traits {
  args: fc.Arbitrary<Args>;
  /** A document that takes `args` as its variables, and answers in its first root field; or else a function. */
  ebbcache: string | ((server: TestServer, args: Args) => Promise<unknown>);
  /** The same on Valkey, with the reply in GraphQL's shape. To join a MULTI it sends all its commands at once. */
  valkey(client: Redis, args: Args): Promise<unknown>;
  /** It answers with a list in no set order. */
  isUnordered?: boolean;
  /** Whether these arguments are bad. That refuses a whole atomic operation, where a MULTI would run the rest. */
  isBad?(args: Args): boolean;
  isNeverAtomic?: boolean;
}

/** A step as a field of an atomic operation. */
export interface Part {
  document: string;
  args: object;
  isBad: boolean;
  /** Puts an answer in the form in which the two sides are compared. */
  normalise(answer: unknown): unknown;
}

/** A command with its arguments chosen. Each side gives a value, or `{ error: CODE }`. */
export interface Step extends Traits {
  label: string;
  part?: Part;
  onEbbcache(server: TestServer): Promise<unknown>;
  onValkey(client: Redis): Promise<unknown>;
}

const ERROR_CODES: [RegExp, string][] = [
  [/^WRONGTYPE/, 'WRONG_TYPE'],
  [/not an integer/, 'NOT_AN_INTEGER'],
  [/invalid expire time|syntax error|not compatible/, 'BAD_USER_INPUT'],
];

export function command<Args extends object>(name: string, definition: Command<Args>): fc.Arbitrary<Step> {
  const { args: anyArgs, ebbcache, valkey, isUnordered, isBad, isNeverAtomic, ...traits } = definition;
  const normalise = (answer: unknown) =>
    isUnordered && Array.isArray(answer) ? answer.map((item) => JSON.stringify(item)).sort() : answer;
  const mayBePart = typeof ebbcache === 'string' && !isNeverAtomic && !traits.unitMs;
  return anyArgs.map((args) => ({
    label: `${name} ${JSON.stringify(args).slice(0, 300)}`,
    ...traits,
    part: mayBePart ? { document: ebbcache, args, isBad: isBad?.(args) ?? false, normalise } : undefined,
    async onEbbcache(server) {
      if (typeof ebbcache !== 'string') return ebbcache(server, args);
      const { data, errors } = await server.send(ebbcache, args);
      return errors ? { error: errors[0].extensions?.code } : normalise(Object.values(data)[0]);
    },
    onValkey: (client) =>
      valkey(client, args).then(normalise, ({ message }: Error) => ({
        error: ERROR_CODES.find(([pattern]) => pattern.test(message))?.[1] ?? message,
      })),
  }));
}

/** A document with one field, each of whose arguments is a variable. `types` is as in `key: String!, ttl: Int`. */
export function documentOf(operation: string, field: string, types: string, selection = ''): string {
  const uses = types.replace(/(\w+): [^,]+/g, '$1: $$$1');
  return `${operation} (${types.replace(/\w+:/g, '$$$&')}) { ${field}(${uses}) ${selection} }`;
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
