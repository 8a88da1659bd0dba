import { mapAnswer } from '@ebbcache/commands';
import type { Member } from '@ebbcache/store';
import { storeOf } from '../context';
import { withinListLimit } from '../limits/limits';
import { builder, keyArgs } from './builder';
import { ALL, readMember, readObjects, sizeField } from './containers';

const HashField = builder.objectRef<Member>('HashField').implement({
  fields: (t) => ({
    field: t.string({ resolve: ([field]) => field }),
    value: t.string({ resolve: ([, value]) => String(value) }),
  }),
});

const HashFieldInput = builder.inputType('HashFieldInput', {
  fields: (t) => ({ field: t.string({ required: true }), value: t.string({ required: true }) }),
});

sizeField('hlen', 'HASH', 'How many fields the hash has.');

builder.queryFields((t) => ({
  hget: t.string({
    description: "A field's value, or null.",
    nullable: true,
    args: { ...keyArgs, field: t.arg.string({ required: true }) },
    resolve(_root, args, context) {
      context.budget.assertRoom();
      return mapAnswer(readMember(context, args, 'HASH', args.field), (payload) => {
        const value = payload === null ? null : String(payload);
        context.budget.charge(value);
        return value;
      });
    },
  }),
  hgetall: t.field({
    description: 'All fields, in no set order.',
    type: [HashField],
    nullable: true,
    args: keyArgs,
    resolve: (_root, args, context, info) => readObjects(context, args, 'HASH', ALL, info, 'field'),
  }),
}));

builder.mutationFields((t) => ({
  hset: t.int({
    description: 'How many fields were new.',
    nullable: true,
    args: { ...keyArgs, fields: t.arg({ type: [HashFieldInput], required: true }) },
    resolve(_root, args, context) {
      const members = withinListLimit(args.fields, 'fields').map(({ field, value }): Member => [field, value]);
      return storeOf(context, args).putMembers(args.key, 'HASH', members);
    },
  }),
  hdel: t.int({
    description: 'How many of the fields existed.',
    nullable: true,
    args: { ...keyArgs, fields: t.arg.stringList({ required: true }) },
    resolve: (_root, args, context) =>
      storeOf(context, args).removeMembers(args.key, 'HASH', withinListLimit(args.fields, 'fields')),
  }),
}));
