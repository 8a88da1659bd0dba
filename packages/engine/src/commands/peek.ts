import { openContainer } from '../containers/apply-edit';
import type { Member } from '../containers/edit';
import type { Keyspace } from '../keyspace';
import { NO_SLOT } from '../table/hash-index';
import { describe, type KeyInfo } from './inspect';

/** A page of a string holds at most this much, and a page of members ends once it has. */
export const PEEK_BYTES = 64 * 1024;

export interface KeyContent {
  info: KeyInfo;
  /** The bytes of a string, or the members of a container. */
  length: number;
  /** Null for a container. */
  value: string | null;
  /** Null for a string. */
  members: Member[] | null;
  nextOffset: number;
}

/** Reads part of a key of any type, and leaves no trace in its recency or the hit rate. */
export function peek(keyspace: Keyspace, key: string, limit: number, offset: number): KeyContent | null {
  const slot = keyspace.find(key);
  if (slot === NO_SLOT) return null;
  const info = describe(keyspace, slot, key);
  if (info.type === 'STRING') return { info, members: null, ...pageOfText(keyspace, slot, offset) };
  const { container } = openContainer(keyspace, slot, info.type);
  const start = Math.min(offset, container.size);
  const members: Member[] = [];
  let textLength = 0;
  for (const member of container.slice(start, Math.min(container.size, start + limit))) {
    members.push(member);
    textLength += member[0].length + String(member[1]).length;
    if (textLength >= PEEK_BYTES) break;
  }
  return { info, length: container.size, value: null, members, nextOffset: start + members.length };
}

function pageOfText({ table }: Keyspace, slot: number, offset: number): Omit<KeyContent, 'info' | 'members'> {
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
  return { length, value: bytes.toString('utf8', base + start, base + end), nextOffset: end };
}
