import {
  assertUnicode,
  CacheError,
  type ContainerType,
  positions,
  type Range,
  type ReplyMeter,
  type Side,
} from '@ebbcache/commands';
import { assertMemberName, checkedMember, type Member, type NamedType, textBytesOf } from '@ebbcache/engine';
import { type Argument, asList, asNothing, asNumber, asTextOrNull, asTexts, type Words } from '../transport/call';
import { type Context, writeSpanMs } from './context';
import { assertKey, leaseKeyOf } from './lease-keys';
import { ADD_MEMBERS, POP, UNDO_POP } from './scripts';

export const COUNT = { HASH: 'HLEN', LIST: 'LLEN', SET: 'SCARD', ZSET: 'ZCARD' };
const ADD = { HASH: 'HSET', SET: 'SADD', ZSET: 'ZADD' };
const REMOVE = { HASH: 'HDEL', SET: 'SREM', ZSET: 'ZREM' };
const PUSH = { left: 'LPUSH', right: 'RPUSH' };

export async function countMembers({ router }: Context, key: string, type: ContainerType): Promise<number> {
  assertKey(key);
  return router.read(key, [COUNT[type], key], asNumber);
}

export async function readMember(
  { router }: Context,
  key: string,
  type: NamedType,
  name: string,
): Promise<string | number | null> {
  assertMemberName(type, name);
  assertKey(key);
  if (type === 'HASH') return router.read(key, ['HGET', key, name], asTextOrNull);
  if (type === 'SET') return router.read(key, ['SISMEMBER', key, name], (reply) => (reply === 1 ? '' : null));
  return router.read(key, ['ZSCORE', key, name], (reply) => (reply === null ? null : scoreOf(String(reply))));
}

export async function readMembers(
  { router }: Context,
  key: string,
  type: ContainerType,
  range: Range,
  meter?: ReplyMeter,
): Promise<Member[]> {
  assertKey(key);
  let members = membersOf(type, await router.read(key, rangeWords(key, type, range), asTexts));
  if (range.rev && type !== 'ZSET') members.reverse();
  if (type === 'HASH' || type === 'SET') members = members.slice(...positions(range, members.length));
  for (const [name, payload] of members) {
    meter?.charge(name);
    if (type === 'HASH') meter?.charge(String(payload));
  }
  return members;
}

export async function putMembers(
  context: Context,
  key: string,
  type: NamedType,
  given: readonly Member[],
): Promise<number> {
  const members = [...new Map(given.map((member) => checkedMember(type, member)))];
  if (members.length === 0) return countMembers(context, key, type).then(() => 0);
  assertWithinEntrySize(context, members);
  const words = members.flatMap(([name, payload]) => {
    if (type === 'SET') return [name];
    return type === 'HASH' ? [name, payload] : [payload, name];
  });
  return add(context, key, ADD[type], words);
}

export async function removeMembers(
  context: Context,
  key: string,
  type: NamedType,
  names: readonly string[],
): Promise<number> {
  for (const name of names) assertMemberName(type, name);
  if (names.length === 0) return countMembers(context, key, type).then(() => 0);
  assertKey(key);
  return context.router.onPrimary(key, [REMOVE[type], key, ...names], asNumber);
}

export async function push(context: Context, key: string, side: Side, items: readonly string[]): Promise<number> {
  for (const item of items) assertUnicode(item, 'value');
  if (items.length === 0) return countMembers(context, key, 'LIST');
  assertWithinEntrySize(context, membersOf('LIST', items));
  return add(context, key, PUSH[side], items);
}

export async function pop({ router }: Context, key: string, side: Side, meter?: ReplyMeter): Promise<string | null> {
  assertKey(key);
  const [reply, deadlineMs] = await router.onPrimary(key, [POP, 1, key, side === 'left' ? 'LPOP' : 'RPOP'], asList);
  const item = asTextOrNull(reply);
  if (item === null) return null;
  try {
    meter?.charge(item);
  } catch (error) {
    // A reply with no room for the item must not lose it.
    await router.onPrimary(key, [UNDO_POP, 1, key, PUSH[side], item, asNumber(deadlineMs)], asNothing);
    throw error;
  }
  return item;
}

export async function trim({ router }: Context, key: string, { start, stop }: Range): Promise<void> {
  assertKey(key);
  return router.onPrimary(key, ['LTRIM', key, start, stop], asNothing);
}

export function rangeWords(key: string, type: ContainerType, { start, stop, rev }: Range): Words {
  if (type === 'ZSET') return ['ZRANGE', key, start, stop, ...(rev ? ['REV'] : []), 'WITHSCORES'];
  if (type === 'LIST') return rev ? ['LRANGE', key, -1 - stop, -1 - start] : ['LRANGE', key, start, stop];
  return [type === 'HASH' ? 'HGETALL' : 'SMEMBERS', key];
}

/** Reads a flat reply, in which a hash's fields and a sorted set's members are each followed by their payload. */
export function membersOf(type: ContainerType, texts: readonly string[]): Member[] {
  if (type === 'LIST' || type === 'SET') return texts.map((name) => [name, '']);
  return Array.from({ length: texts.length / 2 }, (_, index): Member => {
    const payload = texts[2 * index + 1];
    return [texts[2 * index], type === 'ZSET' ? scoreOf(payload) : payload];
  });
}

/** Another client may have stored an infinite score, which GraphQL cannot carry. */
function scoreOf(text: string): number {
  if (text.endsWith('inf')) return text.startsWith('-') ? -Number.MAX_VALUE : Number.MAX_VALUE;
  return Number(text);
}

async function add(context: Context, key: string, command: string, words: readonly Argument[]): Promise<number> {
  assertKey(key);
  const spanMs = writeSpanMs(context, {});
  const count = await context.router.onPrimary(
    key,
    [ADD_MEMBERS, 2, key, leaseKeyOf(key), command, spanMs, ...words],
    asNumber,
  );
  context.wakeWaiters(key);
  return count;
}

/** The backend keeps no count of a container's text, so the limit holds for what one write brings. */
function assertWithinEntrySize({ settings: { maxEntrySize } }: Context, members: readonly Member[]): void {
  const bytes = members.reduce((sum, member) => sum + textBytesOf(member), 0);
  if (bytes <= maxEntrySize) return;
  throw new CacheError('TOO_LARGE', `The members would take ${bytes} bytes; maxEntrySize is ${maxEntrySize} bytes.`);
}
