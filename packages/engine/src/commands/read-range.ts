import {
  type Caller,
  type ContainerType,
  mapOutcome,
  type Outcome,
  positions,
  type Range,
  type ReplyMeter,
  type Sliced,
  type StoredMember,
  type Text,
} from '@ebbcache/commands';
import { type Container, openContainer } from '../containers/apply-edit';
import { gatherChain, gatherList, gatherSorted } from '../containers/gather';
import { LargeContainer } from '../containers/large-container';
import { LongRead, RestartableMeter, withRestarts } from '../containers/long-read';
import type { Keyspace } from '../keyspace';
import { openForRead } from './members';

/** Up to both of these, a range is copied in one step. */
const MAX_SHORT_MEMBERS = 1000;
const MAX_SHORT_CONTAINER_BYTES = 8 * 1024 * 1024;

/** With `rev`, it counts from the highest score down. A hash or a set is read whole. */
export type Span = Range & { readonly rev?: boolean };

/** Gives the members as they were at one instant, however many steps it takes. */
export function readRange(
  keyspace: Keyspace,
  key: string,
  type: ContainerType,
  wanted: Span | ((container: Container) => Span),
  caller: Caller,
): Outcome<Iterable<StoredMember>> {
  const container = openForRead(keyspace, key, type);
  const spanIn = typeof wanted === 'function' ? wanted : () => wanted;
  const span = spanIn(container);
  if (keyspace.atomic) {
    const [start, end] = positions(span, container.size);
    keyspace.atomic.touch(end - start);
  }
  if (keyspace.atomic || !isLong(container, span)) return readShort(container, span, caller.reply);
  const meter = new RestartableMeter(caller.reply);
  return withRestarts(function* () {
    const { container } = openContainer(keyspace, keyspace.find(key), type);
    const span = spanIn(container);
    meter.restart();
    if (!isLong(container, span)) return readShort(container, span, meter);
    return yield* readLong(
      new LongRead(container as LargeContainer, keyspace.large, keyspace.budget, meter, caller),
      span,
    );
  });
}

/** For lists and sets, whose members have no payload. */
export function namesOf(outcome: Outcome<Iterable<StoredMember>>): Outcome<Iterable<Text>> {
  return mapOutcome(outcome, (members) => {
    if (Array.isArray(members)) return members.map(([name]) => name);
    return {
      *[Symbol.iterator]() {
        for (const [name] of members) yield name;
      },
    };
  });
}

function isLong(container: Container, span: Span): boolean {
  if (!(container instanceof LargeContainer)) return false;
  const [start, end] = positions(span, container.size);
  return end - start > MAX_SHORT_MEMBERS || (end - start > 1 && container.textBytes > MAX_SHORT_CONTAINER_BYTES);
}

function readShort(container: Container, span: Span, reply: ReplyMeter): StoredMember[] {
  const { size } = container;
  const [start, end] = positions(span, size);
  if (!span.rev) return [...container.read(start, end, reply)];
  return [...container.read(size - end, size - start, reply)].reverse();
}

function* readLong(read: LongRead, span: Span): Sliced<Iterable<StoredMember>> {
  const { type, size } = read.container;
  const [start, end] = positions(span, size);
  try {
    if (type === 'LIST') yield* gatherList(read, start, end);
    else if (type !== 'ZSET') yield* gatherChain(read);
    else if (span.rev) yield* gatherSorted(read, size - 1 - start, size - end);
    else yield* gatherSorted(read, start, end - 1);
    return read.takeMembers();
  } finally {
    read.close();
  }
}
