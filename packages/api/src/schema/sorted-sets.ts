import { mapAnswer } from '@ebbcache/commands';
import type { Member } from '@ebbcache/store';
import { storeOf } from '../context';
import { withinListLimit } from '../limits/limits';
import { builder, keyArgs } from './builder';
import { rangeArgs, readMember, readObjects, removeField, sizeField } from './containers';

const ScoredMember = builder.objectRef<Member>('ScoredMember').implement({
  fields: (t) => ({
    member: t.string({ resolve: ([member]) => member }),
    score: t.float({ resolve: ([, score]) => Number(score) }),
  }),
});

const ScoredMemberInput = builder.inputType('ScoredMemberInput', {
  fields: (t) => ({ member: t.string({ required: true }), score: t.float({ required: true }) }),
});

sizeField('zcard', 'ZSET', 'How many members the sorted set has.');

builder.queryFields((t) => ({
  zrange: t.field({
    description:
      'The members from `start` to `stop`, by score and then by their UTF-8 bytes. `rev` reverses that order.',
    type: [ScoredMember],
    nullable: true,
    args: { ...rangeArgs, rev: t.arg.boolean({ required: true, defaultValue: false }) },
    resolve: (_root, args, context, info) => readObjects(context, args, 'ZSET', args, info, 'member'),
  }),
  zscore: t.float({
    description: "A member's score, or null.",
    nullable: true,
    args: { ...keyArgs, member: t.arg.string({ required: true }) },
    resolve: (_root, args, context) =>
      mapAnswer(readMember(context, args, 'ZSET', args.member), (score) => (score === null ? null : Number(score))),
  }),
}));

builder.mutationField('zadd', (t) =>
  t.int({
    description: 'How many members were new. One that is there takes the new score.',
    nullable: true,
    args: { ...keyArgs, members: t.arg({ type: [ScoredMemberInput], required: true }) },
    resolve(_root, args, context) {
      const members = withinListLimit(args.members, 'members').map(({ member, score }): Member => [member, score]);
      return storeOf(context, args).putMembers(args.key, 'ZSET', members);
    },
  }),
);

removeField('zrem', 'ZSET');
