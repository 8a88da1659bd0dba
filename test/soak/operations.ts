import type { Random } from '@ebbcache/engine';

/** A string's text, a list's items, or a container's members with their values or scores. */
export type Value = string | string[] | Record<string, string | number>;

export interface Effect<V extends Value = Value> {
  answer: unknown;
  /** Omitted, it is unchanged. Null, or an empty container, is no key. */
  value?: V | null;
  /** Omitted, the expiry is kept. */
  ttlMs?: number | null;
}

/** One command, in the forms that it has, with what it must do. */
export interface Operation<V extends Value = Value> {
  graphql?: [field: string, args: object, selection?: string];
  redis?: (string | number)[];
  apply(before: V | undefined): Effect<V>;
}

export type Protocol = 'graphql' | 'redis';

export interface Draw {
  key: string;
  random: Random;
  /** No other operation has had it. */
  serial: number;
  /** What the key held when it was last seen, for conditions that should often hold. */
  lastSeen: Value | undefined;
  /** As on a backend that evicts, where `del` counts a value that has lost its tag and is otherwise missing. */
  mayLoseTags: boolean;
}

const MAX_LIST_ITEMS = 200;
/** More than a container holds in its packed form. */
const MEMBER_COUNT = 200;

const below = (random: Random, bound: number): number => Math.floor(random() * bound);
const drawTtlMs = (random: Random): number => Math.ceil(60_000 ** random());
const drawText = ({ key, serial, random }: Draw): string =>
  `${key}#${serial}é`.padEnd(Math.floor(16 * 256 ** random()), '.');

function drawMembers(random: Random): string[] {
  const first = below(random, MEMBER_COUNT);
  const length = random() < 0.1 ? MEMBER_COUNT - first : 1 + below(random, 3);
  return Array.from({ length }, (_, n) => `m${first + n}`);
}

function op<V extends Value>(
  graphql: Operation['graphql'] | null,
  redis: Operation['redis'] | null,
  apply: Operation<V>['apply'],
): Operation<V> {
  return { graphql: graphql ?? undefined, redis: redis ?? undefined, apply };
}

const reading = <V extends Value>(
  graphql: Operation['graphql'] | null,
  redis: Operation['redis'] | null,
  answerOf: (value: V | undefined) => unknown,
) => op<V>(graphql, redis, (value) => ({ answer: answerOf(value) ?? null }));

export const removal = (key: string): Operation =>
  op(['del', { keys: [key] }], ['DEL', key], (value) => ({ answer: value !== undefined, value: null }));

function anyKey({ key, random }: Draw, isDelExact: boolean): Operation[] {
  const ttlMs = drawTtlMs(random);
  return [
    ...(isDelExact ? [removal(key)] : []),
    reading(['exists', { key }], ['EXISTS', key], (value) => value !== undefined),
    reading(['touch', { keys: [key] }], ['TOUCH', key], (value) => value !== undefined),
    op(['expire', { key, ttlMs }], ['PEXPIRE', key, ttlMs], (value) => ({ answer: value !== undefined, ttlMs })),
  ];
}

function text(draw: Draw): Operation<string>[] {
  const { key, random } = draw;
  const [value, ttlMs, ifValue] = [drawText(draw), drawTtlMs(random), String(draw.lastSeen)];
  const storeIf = (holds: boolean): Effect<string> => (holds ? { answer: 1, value, ttlMs: null } : { answer: 0 });
  return [
    ...Array(6).fill(reading(['get', { key }], ['GET', key], (old) => old)),
    reading(['getMany', { keys: [key, key] }], ['MGET', key, key], (old) => [old ?? null, old ?? null]),
    reading(null, ['STRLEN', key], (old) => Buffer.byteLength(old ?? '')),
    op(['set', { key, value }], ['SET', key, value], () => storeIf(true)),
    op(['set', { key, value, costMs: 1000 ** random() }], null, () => storeIf(true)),
    op(['set', { key, value, ttlMs }], ['SET', key, value, 'PX', ttlMs], () => ({ answer: 1, value, ttlMs })),
    op(['set', { key, value, when: 'NX' }], ['SETNX', key, value], (old) => storeIf(old === undefined)),
    op(['set', { key, value, ifValue }], null, (old) => storeIf(old === ifValue)),
    op(null, ['GETSET', key, value], (old) => ({ answer: old ?? null, value, ttlMs: null })),
    op(null, ['APPEND', key, '+'], (old = '') => ({ answer: Buffer.byteLength(old) + 1, value: `${old}+` })),
    op(['getex', { key, ttlMs }], ['GETEX', key, 'PX', ttlMs], (old) => ({ answer: old ?? null, ttlMs })),
    op(['getdel', { key }], ['GETDEL', key], (old) => ({ answer: old ?? null, value: null })),
    op(['delIf', { key, value: ifValue }], ['DELIFEQ', key, ifValue], (old) =>
      old === ifValue ? { answer: 1, value: null } : { answer: 0 },
    ),
  ];
}

function tagged(draw: Draw): Operation<string>[] {
  const { key, random } = draw;
  const [value, ttlMs] = [drawText(draw), random() < 0.6 ? drawTtlMs(random) : null];
  return [
    ...Array(3).fill(reading(['get', { key }], ['GET', key], (old) => old)),
    ...Array(3).fill(op(['set', { key, value, ttlMs, tags: [key] }], null, () => ({ answer: 1, value, ttlMs }))),
    reading(['entry', { key }, '{ value }'], null, (old) => old),
    reading(['claim', { key, leaseMs: 1 }, '{ value }'], null, (old) => old),
    op(['invalidate', { tags: [key] }], null, (old) => ({ answer: old !== undefined, value: null })),
  ];
}

function count({ key, random }: Draw): Operation<string>[] {
  const by = below(random, 2 ** 33);
  const stepping =
    (step: number) =>
    (old = '0') => ({ answer: Number(old) + step, value: String(Number(old) + step) });
  return [
    reading(['get', { key }], ['GET', key], (old) => old),
    op(['incr', { key }], ['INCR', key], stepping(1)),
    op(['incrby', { key, by }], ['INCRBY', key, by], stepping(by)),
    op(null, ['INCRBYFLOAT', key, -3], stepping(-3)),
  ];
}

function list({ key, random, serial, lastSeen }: Draw): Operation<string[]>[] {
  const [item, index] = [`item ${serial}`, below(random, 8)];
  const known = (lastSeen as string[] | undefined)?.[index] ?? item;
  const push = op<string[]>(['rpush', { key, values: [item] }], ['RPUSH', key, item], (items = []) => ({
    answer: items.length + 1,
    value: [...items, item],
  }));
  const trim = op<string[]>(['ltrim', { key, start: 0, stop: index }], ['LTRIM', key, 0, index], (items = []) => ({
    answer: 1,
    value: items.slice(0, index + 1),
  }));
  if (Array.isArray(lastSeen) && lastSeen.length >= MAX_LIST_ITEMS) return [trim];
  return [
    ...Array(4).fill(push),
    reading(['lrange', { key }], ['LRANGE', key, 0, -1], (items = []) => items),
    reading(['lindex', { key, index }], ['LINDEX', key, index], (items) => items?.[index]),
    op(['lpop', { key }], ['LPOP', key], (items = []) => ({ answer: items[0] ?? null, value: items.slice(1) })),
    op(['lset', { key, index, value: item }], null, (items = []) =>
      index < items.length ? { answer: 1, value: items.with(index, item) } : { answer: 0 },
    ),
    op(['lrem', { key, value: known }], ['LREM', key, 0, known], (items = []) => ({
      answer: items.includes(known),
      value: items.filter((each) => each !== known),
    })),
  ];
}

type Members = Record<string, string | number>;

const adding =
  (names: string[], payload: string | number) =>
  (members: Members = {}): Effect<Members> => ({
    answer: names.filter((name) => !(name in members)).length,
    value: { ...members, ...Object.fromEntries(names.map((name) => [name, payload])) },
  });

function without(members: Members, names: string[]): Effect<Members> {
  const kept = Object.entries(members).filter(([name]) => !names.includes(name));
  return { answer: Object.keys(members).length - kept.length, value: Object.fromEntries(kept) };
}

const raising =
  (name: string, by: number) =>
  (members: Members = {}): Effect<Members> => {
    const sum = Number(members[name] ?? 0) + by;
    return { answer: sum, value: { ...members, [name]: sum } };
  };

function hash({ key, random, serial }: Draw): Operation<Members>[] {
  const fields = drawMembers(random);
  const [field] = fields;
  const pairs = fields.map((each) => ({ field: each, value: String(serial) }));
  return [
    op(['hset', { key, fields: pairs }], ['HSET', key, ...pairs.flatMap(Object.values)], adding(fields, serial)),
    op(['hincrby', { key, field, by: 3 }], ['HINCRBY', key, field, 3], raising(field, 3)),
    op(['hdel', { key, fields }], ['HDEL', key, ...fields], (all = {}) => without(all, fields)),
    reading(['hmget', { key, fields }], ['HMGET', key, ...fields], (all) => fields.map((each) => all?.[each] ?? null)),
    reading(['hexists', { key, field }], ['HEXISTS', key, field], (all = {}) => field in all),
    reading(['hlen', { key }], ['HLEN', key], (all = {}) => Object.keys(all).length),
  ];
}

function set({ key, random }: Draw): Operation<Members>[] {
  const members = drawMembers(random);
  return [
    op(['sadd', { key, members }], ['SADD', key, ...members], adding(members, 1)),
    op(['srem', { key, members }], ['SREM', key, ...members], (all = {}) => without(all, members)),
    reading(['smismember', { key, members }], ['SMISMEMBER', key, ...members], (all = {}) =>
      members.map((member) => member in all),
    ),
    reading(['scard', { key }], ['SCARD', key], (all = {}) => Object.keys(all).length),
  ];
}

function sortedSet({ key, random }: Draw): Operation<Members>[] {
  const members = drawMembers(random);
  const [member] = members;
  const score = below(random, 100) / 4;
  const [min, max] = [score, score + 2];
  const ranked = (all: Members = {}): string[] =>
    Object.keys(all).sort((a, b) => Number(all[a]) - Number(all[b]) || (a < b ? -1 : 1));
  const within = (all: Members = {}): string[] =>
    ranked(all).filter((name) => Number(all[name]) >= min && Number(all[name]) <= max);
  const add = op(
    ['zadd', { key, members: members.map((each) => ({ member: each, score })) }],
    ['ZADD', key, ...members.flatMap((each) => [score, each])],
    adding(members, score),
  );
  return [
    add,
    add,
    op(['zincrby', { key, member, by: score }], ['ZINCRBY', key, score, member], raising(member, score)),
    op(['zremrangebyscore', { key, min, max }], ['ZREMRANGEBYSCORE', key, min, max], (all = {}) =>
      without(all, within(all)),
    ),
    op(['zremrangebyrank', { key, start: 0, stop: 1 }], ['ZREMRANGEBYRANK', key, 0, 1], (all = {}) =>
      without(all, ranked(all).slice(0, 2)),
    ),
    reading(['zrangebyscore', { key, min, max }, '{ member }'], ['ZRANGEBYSCORE', key, min, max], within),
    reading(['zcount', { key, min, max }], ['ZCOUNT', key, min, max], (all) => within(all).length),
    reading(['zrank', { key, member }], ['ZRANK', key, member], (all = {}) =>
      member in all ? ranked(all).indexOf(member) : null,
    ),
    reading(['zmscore', { key, members }], ['ZMSCORE', key, ...members], (all) =>
      members.map((each) => all?.[each] ?? null),
    ),
  ];
}

/** A key keeps to one kind, so each operation meets only the type of value that it is written for. */
const KINDS: Record<string, (draw: Draw) => Operation[]> = { text, tagged, count, list, hash, set, sortedSet };

export const KIND_NAMES = Object.keys(KINDS);

export function drawOperation(kind: string, protocol: Protocol, draw: Draw): Operation {
  const isDelExact = kind !== 'tagged' || !draw.mayLoseTags;
  const choices = (draw.random() < 0.05 ? anyKey(draw, isDelExact) : KINDS[kind](draw)).filter(
    (each) => each[protocol],
  );
  return choices[below(draw.random, choices.length)];
}
