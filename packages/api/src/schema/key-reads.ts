import { mapAnswer } from '@ebbcache/commands';
import { storeOf } from '../context';
import { withinListLimit } from '../limits/limits';
import { builder, keyArgs, namespaceArgs } from './builder';

builder.queryFields((t) => ({
  get: t.string({
    description: 'The value, or null on a miss.',
    nullable: true,
    args: keyArgs,
    resolve(_root, args, context) {
      context.budget.assertRoom();
      return mapAnswer(storeOf(context, args).get(args.key), (value) => {
        context.budget.charge(value);
        return value;
      });
    },
  }),
  getMany: t.stringList({
    description: 'One item per key, in order. A key that is missing or not a string gives null.',
    nullable: { list: true, items: true },
    args: { ...namespaceArgs, keys: t.arg.stringList({ required: true }) },
    resolve(_root, args, context) {
      context.budget.assertRoom();
      return storeOf(context, args).getMany(withinListLimit(args.keys, 'keys'), context.budget);
    },
  }),
  exists: t.boolean({
    nullable: true,
    args: keyArgs,
    resolve: (_root, args, context) => storeOf(context, args).exists(args.key),
  }),
  ttl: t.field({
    description: 'Seconds left. -1: no expiry. -2: no such key.',
    type: 'SafeInt',
    nullable: true,
    args: keyArgs,
    resolve: (_root, args, context) => storeOf(context, args).ttl(args.key),
  }),
  pttl: t.field({
    description: 'As `ttl`, in milliseconds.',
    type: 'SafeInt',
    nullable: true,
    args: keyArgs,
    resolve: (_root, args, context) => storeOf(context, args).pttl(args.key),
  }),
}));
