import { WHOLE_RANGE } from '@ebbcache/commands';
import type { SomeCommands } from './context';
import { namesOf, openForRead, putMembers, readRange, removeMembers } from './members';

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
