import { mapAnswer } from '@ebbcache/commands';
import type { Member } from '@ebbcache/store';
import { storeOf } from '../context';
import { withinListLimit } from '../limits/limits';
import { builder, keyArgs } from './builder';
import { ALL, readMember, readNames, removeField, sizeField } from './containers';

sizeField('scard', 'SET', 'How many members the set has.');

builder.queryFields((t) => ({
  smembers: t.stringList({
    description: 'All members, in no set order.',
    nullable: true,
    args: keyArgs,
    resolve: (_root, args, context) => readNames(context, args, 'SET', ALL),
  }),
  sismember: t.boolean({
    nullable: true,
    args: { ...keyArgs, member: t.arg.string({ required: true }) },
    resolve: (_root, args, context) =>
      mapAnswer(readMember(context, args, 'SET', args.member), (found) => found !== null),
  }),
}));

builder.mutationField('sadd', (t) =>
  t.int({
    description: 'How many members were new.',
    nullable: true,
    args: { ...keyArgs, members: t.arg.stringList({ required: true }) },
    resolve(_root, args, context) {
      const members = withinListLimit(args.members, 'members').map((member): Member => [member, '']);
      return storeOf(context, args).putMembers(args.key, 'SET', members);
    },
  }),
);

removeField('srem', 'SET');
