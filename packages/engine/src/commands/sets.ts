import { WHOLE_RANGE } from '@ebbcache/commands';
import type { SomeCommands } from './context';
import { openForRead, putMembers, removeMembers } from './members';
import { namesOf, readRange } from './read-range';

export const SET_COMMANDS = {
  scard: ({ keyspace }, { key }) => openForRead(keyspace, key, 'SET').size,

  smembers: ({ keyspace }, { key }, caller) => namesOf(readRange(keyspace, key, 'SET', WHOLE_RANGE, caller)),

  sismember: ({ keyspace }, { key, member }) => openForRead(keyspace, key, 'SET').has(member),

  smismember({ keyspace }, { key, members }) {
    const set = openForRead(keyspace, key, 'SET');
    return members.map((member) => set.has(member));
  },

  sadd: (context, args) =>
    putMembers(
      context,
      args,
      'SET',
      args.members.map((member) => [member, '']),
    ),

  srem: (context, { key, members }) => removeMembers(context, key, 'SET', members),
} satisfies SomeCommands;
