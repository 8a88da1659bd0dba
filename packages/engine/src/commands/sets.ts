import { WHOLE_RANGE } from '@ebbcache/commands';
import type { SomeCommands } from './context';
import { openForRead, putMembers, removeMembers } from './members';
import { namesOf, readRange } from './read-range';

export const SET_COMMANDS = {
  scard: ({ keyspace }, { key }) => openForRead(keyspace, key, 'SET').size,

  smembers: ({ keyspace }, { key }, caller) => namesOf(readRange(keyspace, key, 'SET', WHOLE_RANGE, caller)),

  sismember: ({ keyspace }, { key, member }) => openForRead(keyspace, key, 'SET').payloadOf(member) !== undefined,

  sadd: (context, { key, members }) =>
    putMembers(
      context,
      key,
      'SET',
      members.map((member) => [member, '']),
    ),

  srem: (context, { key, members }) => removeMembers(context, key, 'SET', members),
} satisfies SomeCommands;
