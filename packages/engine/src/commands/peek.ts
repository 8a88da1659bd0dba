import { type ArgsOf, type Caller, type ContentPage, PEEK_BYTES, type StoredMember } from '@ebbcache/commands';
import { openContainer } from '../containers/apply-edit';
import type { Keyspace } from '../keyspace';
import { NO_SLOT } from '../table/hash-index';
import type { CommandContext } from './context';
import { decodeCursor, encodeCursor } from './cursor';
import { describe } from './describe';

export function peek(
  { keyspace }: CommandContext,
  { key, first, after }: ArgsOf<'peek'>,
  { reply }: Caller,
): ContentPage | null {
  const offset = after == null ? 0 : decodeCursor(after);
  const slot = keyspace.find(key);
  if (slot === NO_SLOT) return null;
  const info = describe(keyspace, slot, key, reply);
  if (info.type === 'STRING') return { info, members: null, ...pageOfText(keyspace, slot, offset) };
  const { container } = openContainer(keyspace, slot, info.type);
  const start = Math.min(offset, container.size);
  const members: StoredMember[] = [];
  let textLength = 0;
  for (const member of container.slice(start, Math.min(container.size, start + first))) {
    members.push(member);
    textLength += member[0].length + String(member[1]).length;
    if (textLength >= PEEK_BYTES) break;
  }
  const end = start + members.length;
  return {
    info,
    length: container.size,
    value: null,
    members,
    cursor: encodeCursor(end),
    hasMore: end < container.size,
  };
}

function pageOfText({ table }: Keyspace, slot: number, offset: number) {
  const length = table.valueBytesOf(slot);
  const bytes = table.bytesOf(slot);
  const base = table.offsetOf(slot) + table.keyBytesOf(slot);
  const startOfCharacter = (position: number): number => {
    let start = Math.min(position, length);
    while (start < length && (bytes[base + start] & 0xc0) === 0x80) start--;
    return start;
  };
  const start = startOfCharacter(offset);
  const end = startOfCharacter(start + PEEK_BYTES);
  return {
    length,
    value: bytes.toString('utf8', base + start, base + end),
    cursor: encodeCursor(end),
    hasMore: end < length,
  };
}
