import { type Caller, positions, reserveForRemoval, type Side, type Sliced, type Text } from '@ebbcache/commands';
import { LargeContainer } from '../containers/large-container';
import { freeTrimmedStep } from '../containers/trimmed';
import type { Keyspace } from '../keyspace';
import { NO_SLOT } from '../table/hash-index';
import type { CommandContext, SomeCommands } from './context';
import { openForRead, openForWrite, write } from './members';
import { namesOf, readRange } from './read-range';

export const LIST_COMMANDS = {
  llen: ({ keyspace }, { key }) => openForRead(keyspace, key, 'LIST').size,

  lrange: ({ keyspace }, args, caller) => namesOf(readRange(keyspace, args.key, 'LIST', args, caller)),

  lpush: (context, { key, values }) => push(context, key, 'left', values),
  rpush: (context, { key, values }) => push(context, key, 'right', values),

  lpop: (context, { key }, caller) => pop(context, key, 'left', caller),
  rpop: (context, { key }, caller) => pop(context, key, 'right', caller),

  ltrim(context, args) {
    const { keyspace } = context;
    const target = openForWrite(keyspace, args.key, 'LIST');
    const { slot, container } = target;
    const [start, end] = positions(args, container.size);
    if (start < end) write(context, target, { op: 'trim', left: start, right: container.size - end });
    else if (slot !== NO_SLOT) keyspace.remove(slot, 'DELETED');
    const hasMoreToFree = container instanceof LargeContainer && keyspace.large.keysOfTrimmed.has(container);
    return hasMoreToFree ? freeRest(keyspace, container) : true;
  },
} satisfies SomeCommands;

function push(context: CommandContext, key: string, side: Side, items: readonly string[]): number {
  return write(context, openForWrite(context.keyspace, key, 'LIST'), { op: 'push', side, items });
}

function pop(context: CommandContext, key: string, side: Side, { reply }: Caller): Text | null {
  const target = openForWrite(context.keyspace, key, 'LIST');
  if (target.container.size === 0) return null;
  const position = side === 'left' ? 0 : target.container.size - 1;
  const [[item]] = target.container.read(position, position + 1);
  reserveForRemoval(reply, item);
  write(context, target, { op: 'trim', left: Number(side === 'left'), right: Number(side === 'right') });
  return item;
}

/** So that the caller pays for it, and has the room by its next write. If it leaves, background work takes over. */
function* freeRest(keyspace: Keyspace, list: LargeContainer): Sliced<true> {
  while (freeTrimmedStep(keyspace, list)) if (keyspace.budget.isSpent) yield;
  return true;
}
