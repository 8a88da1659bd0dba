import { type ContainerType, type ContentPage, PEEK_BYTES } from '@ebbcache/commands';
import type { Member } from '@ebbcache/engine';
import { unavailable } from '../errors';
import { asList, asNumber, asTexts } from '../transport/call';
import { slotOf } from '../transport/slots';
import { COUNT, membersOf, rangeWords } from './containers';
import type { Context } from './context';
import { decodePosition, END, encodePosition, type Position, START } from './cursor';
import { inspect } from './inspect';
import { type Fetch, type Page, readPage } from './paging';

const MAX_CONTINUATION_BYTES = 3;

export async function peek(
  context: Context,
  key: string,
  limit: number,
  cursor?: string | null,
): Promise<ContentPage | null> {
  const from = decodePosition(cursor);
  const info = await inspect(context, key);
  if (!info) return null;
  const { type } = info;
  const length = await context.router.onPrimary(key, [type === 'STRING' ? 'STRLEN' : COUNT[type], key], asNumber);
  const rest = (next: Position | null) => ({
    info,
    length,
    cursor: encodePosition(next ?? END),
    hasMore: next !== null,
  });
  if (type === 'STRING') {
    const { value, offset } = await pageOfText(context, key, from.slot === END.slot ? length : from.offset);
    return { value, members: null, ...rest(offset < length ? { ...START, offset } : null) };
  }
  if (from.slot === END.slot) return { value: null, members: [], ...rest(null) };
  const { items, next } =
    type === 'HASH' || type === 'SET'
      ? await pageByScan(context, key, type, limit, from)
      : await pageByRank(context, key, type, limit, from.offset, length);
  return { value: null, members: items, ...rest(next) };
}

/** It ends between two characters. */
async function pageOfText(
  { router }: Context,
  key: string,
  offset: number,
): Promise<{ value: string; offset: number }> {
  const bytes = await router.onPrimary(key, ['GETRANGE', key, offset, offset + PEEK_BYTES], (reply) => reply as Buffer);
  let end = Math.min(bytes.length, PEEK_BYTES);
  while (end < bytes.length && end > PEEK_BYTES - MAX_CONTINUATION_BYTES && (bytes[end] & 0xc0) === 0x80) end--;
  return { value: bytes.toString('utf8', 0, end), offset: offset + end };
}

async function pageByRank(
  { router }: Context,
  key: string,
  type: ContainerType,
  limit: number,
  start: number,
  length: number,
): Promise<Page<Member>> {
  const words = rangeWords(key, type, { start, stop: start + Math.max(1, limit) - 1 });
  const members = membersOf(type, await router.onPrimary(key, words, asTexts));
  const items = members.slice(0, Math.min(limit, countThatFits(members)));
  const offset = start + items.length;
  return { items, next: members.length > 0 && offset < length ? { ...START, offset } : null };
}

async function pageByScan(
  { router, deployment, host }: Context,
  key: string,
  type: 'HASH' | 'SET',
  limit: number,
  from: Position,
): Promise<Page<Member>> {
  const node = deployment.shardOf(slotOf(key))?.primary;
  if (!node) throw unavailable(host.name, deployment.whyNoShard());
  const fetch: Fetch<Member> = async (cursor, count) => {
    const command = type === 'HASH' ? 'HSCAN' : 'SSCAN';
    const [next, texts] = await router.onPrimary(key, [command, key, cursor, 'COUNT', count], asList);
    return { cursor: String(next), items: membersOf(type, asTexts(texts)) };
  };
  const nameOf = ([name]: Member): string => name;
  const page = await readPage(node, from, limit, fetch, nameOf);
  const count = countThatFits(page.items);
  return count < page.items.length ? readPage(node, from, count, fetch, nameOf) : page;
}

/** A page ends with the member that fills it. */
function countThatFits(members: readonly Member[]): number {
  let textLength = 0;
  const last = members.findIndex(([name, payload]) => {
    textLength += name.length + String(payload).length;
    return textLength >= PEEK_BYTES;
  });
  return last < 0 ? members.length : last + 1;
}
