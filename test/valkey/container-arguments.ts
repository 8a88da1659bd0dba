import fc from 'fast-check';
import { key as anyKey } from './command';

/** More than a packed container holds. */
const MANY = 200;

/** A key of each type's own, so that containers live long enough to grow. */
export const HOME = { HASH: 'a:1', LIST: 'é', SET: '[a]', ZSET: '😀' };

/** Mostly the type's own key, and now and then one that holds something else. */
export const keyOf = (type: keyof typeof HOME) =>
  fc.oneof({ weight: 5, arbitrary: fc.constant(HOME[type]) }, { weight: 1, arbitrary: anyKey });

/** U+FFFD comes before an emoji in UTF-8, and after it in UTF-16. */
export const name = fc.oneof(
  fc.constantFrom('', 'a', 'ab', '7', '007', '__proto__', '\0', '"\\', 'é', '\ufffd', '😀'),
  fc.nat(MANY).map((n) => `m${n}`),
);
const longRun = fc.nat(20).map((from) => Array.from({ length: MANY }, (_, index) => `m${from + index}`));
export const fewOrMany = (item: fc.Arbitrary<string>) =>
  fc.oneof({ weight: 6, arbitrary: fc.array(item, { minLength: 1, maxLength: 5 }) }, { weight: 1, arbitrary: longRun });
export const names = fewOrMany(name);
/** The payloads repeat along the names, so that many scores tie. */
export const pairs = <Payload>(payload: fc.Arbitrary<Payload>) =>
  fc
    .tuple(names, fc.array(payload, { minLength: 1, maxLength: 5 }))
    .map(([all, payloads]) => all.map((each, index) => [each, payloads[index % payloads.length]] as const));

/** Without -0, which JSON does not carry. */
export const score = fc
  .oneof(fc.constantFrom(0, 1, -1, 0.1, 2 ** 53), fc.double({ noNaN: true, noDefaultInfinity: true }))
  .map((number) => number + 0);
export const position = fc.oneof(
  fc.integer({ min: -4, max: 4 }),
  fc.integer({ min: -MANY - 50, max: MANY + 50 }),
  fc.constantFrom(2 ** 31 - 1, -(2 ** 31)),
);
const range = fc.oneof(
  fc.constant({ start: 0, stop: -1 }),
  fc.record({ start: position, stop: position }),
  fc.record({ start: fc.nat(60), stop: fc.integer({ min: -MANY, max: -1 }) }),
);
export const rangeOf = (type: keyof typeof HOME) =>
  fc.tuple(keyOf(type), range).map(([key, ends]) => ({ key, ...ends }));

/** For the flat replies of HGETALL and ZRANGE. */
export function inPairs<Pair>(reply: unknown, pair: (first: string, second: string) => Pair): Pair[] {
  const flat = reply as string[];
  return Array.from({ length: flat.length / 2 }, (_, index) => pair(flat[2 * index], flat[2 * index + 1]));
}
