import { isUtf8 } from 'node:buffer';
import {
  type ArgsOf,
  type Caller,
  type ContentPage,
  type Encoding,
  PEEK_BYTES,
  type Sliced,
  type StoredMember,
} from '@ebbcache/commands';
import { type Container, openContainer } from '../containers/apply-edit';
import { LargeContainer } from '../containers/large-container';
import { BrokenRead, withRestarts } from '../containers/long-read';
import type { Keyspace } from '../keyspace';
import { WORK } from '../step-budget';
import { NO_SLOT } from '../table/hash-index';
import type { CommandContext } from './context';
import { decodeCursor, encodeCursor } from './cursor';
import { describe } from './describe';

const MAX_CONTINUATION_BYTES = 3;

/** Reads part of a key of any type, and leaves no trace in its recency or the hit rate. */
export function peek(
  { keyspace }: CommandContext,
  { key, first, after, encoding }: ArgsOf<'peek'>,
  { reply }: Caller,
): Sliced<ContentPage | null> {
  const offset = after == null ? 0 : decodeCursor(after);
  return withRestarts(function* () {
    const slot = keyspace.find(key);
    if (slot === NO_SLOT) return null;
    const info = describe(keyspace, slot, key, reply);
    if (info.type === 'STRING') {
      const page = pageOfString(keyspace, slot, offset, encoding);
      reply.reserve(Buffer.byteLength(page.value));
      return { info, members: null, ...page };
    }
    const { container } = openContainer(keyspace, slot, info.type);
    const start = Math.min(offset, container.size);
    const members: StoredMember[] = [];
    let textLength = 0;
    for (const member of yield* membersFrom(keyspace, container, start)) {
      const [name, payload] = member;
      const length = name.length + (typeof payload === 'number' ? String(payload) : payload).length;
      reply.reserve(length);
      textLength += length;
      if (members.push(member) === first || textLength >= PEEK_BYTES) break;
    }
    const end = start + members.length;
    const hasMore = members.length > 0 && end < container.size;
    return { info, length: container.size, value: null, members, cursor: encodeCursor(end), hasMore };
  });
}

/** What it returns must be read in the same step. Only a chain has to be walked to reach a position. */
function* membersFrom(
  { largeIfAny: large, budget }: Keyspace,
  container: Container,
  start: number,
): Sliced<Iterable<StoredMember>> {
  const isChain = container instanceof LargeContainer && (container.type === 'HASH' || container.type === 'SET');
  if (!isChain || !large) return container.read(start, container.size);
  const cursor = large.chained.openCursor(container);
  try {
    for (let position = 0; position < start && cursor.slot !== NO_SLOT; position++) {
      cursor.advance();
      budget.spend(WORK.hop);
      if (!budget.isSpent) continue;
      cursor.pause();
      yield;
      if (!large.isLive(container)) throw new BrokenRead();
      cursor.resume();
    }
  } finally {
    cursor.close();
  }
  return (function* () {
    for (let { slot } = cursor; slot !== NO_SLOT; slot = large.chained.slotAfter(slot)) yield container.storedAt(slot);
  })();
}

function pageOfString({ table }: Keyspace, slot: number, offset: number, encoding: Encoding | null | undefined) {
  const length = table.valueBytesOf(slot);
  const base = table.offsetOf(slot) + table.keyBytesOf(slot);
  const bytes = table.bytesOf(slot).subarray(base, base + length);
  const isText = encoding !== 'BASE64';
  const boundaryAt = (position: number): number => {
    if (position >= length) return length;
    return isText ? startOfCharacter(bytes, position) : position;
  };
  const start = boundaryAt(offset);
  const end = boundaryAt(start + PEEK_BYTES);
  const page = bytes.subarray(start, end);
  return {
    length,
    value: isText && isUtf8(page) ? page.toString() : Buffer.from(page),
    cursor: encodeCursor(end),
    hasMore: end < length,
  };
}

/** A byte that is part of no character stands for itself. */
function startOfCharacter(bytes: Buffer, position: number): number {
  for (let start = position; start >= Math.max(0, position - MAX_CONTINUATION_BYTES); start--) {
    if ((bytes[start] & 0xc0) !== 0x80) return start;
  }
  return position;
}
