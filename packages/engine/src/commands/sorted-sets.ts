import type { SomeCommands } from './context';
import { openForRead, putMembers, removeMembers } from './members';
import { readRange } from './read-range';

export const SORTED_SET_COMMANDS = {
  zcard: ({ keyspace }, { key }) => openForRead(keyspace, key, 'ZSET').size,

  zrange: ({ keyspace }, args, caller) => readRange(keyspace, args.key, 'ZSET', args, caller),

  zscore: ({ keyspace }, { key, member }) =>
    (openForRead(keyspace, key, 'ZSET').payloadOf(member) as number | undefined) ?? null,

  // Adding 0 makes -0 into 0, as the JSON of a packed set or of the log would.
  zadd: (context, { key, members }) =>
    putMembers(
      context,
      key,
      'ZSET',
      members.map(({ member, score }) => [member, score + 0]),
    ),

  zrem: (context, { key, members }) => removeMembers(context, key, 'ZSET', members),
} satisfies SomeCommands;
