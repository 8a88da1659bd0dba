import { mapAnswer } from '@ebbcache/commands';
import { storeOf } from '../context';
import { withinListLimit } from '../limits/limits';
import { builder, keyArgs } from './builder';
import { rangeArgs, readNames, sizeField } from './containers';

sizeField('llen', 'LIST', 'How many items the list has.');

builder.queryField('lrange', (t) =>
  t.stringList({
    description: 'The items from `start` to `stop`.',
    nullable: true,
    args: rangeArgs,
    resolve: (_root, args, context) => readNames(context, args, 'LIST', args),
  }),
);

for (const side of ['left', 'right'] as const) {
  builder.mutationFields((t) => ({
    [`${side[0]}push`]: t.int({
      description: `Adds each value in turn at the ${side} end. Returns the new length.`,
      nullable: true,
      args: { ...keyArgs, values: t.arg.stringList({ required: true }) },
      resolve: (_root, args, context) =>
        storeOf(context, args).push(args.key, side, withinListLimit(args.values, 'values')),
    }),
    [`${side[0]}pop`]: t.string({
      description: `Removes the item at the ${side} end and returns it, or null.`,
      nullable: true,
      args: keyArgs,
      resolve(_root, args, context) {
        context.budget.assertRoom();
        return storeOf(context, args).pop(args.key, side, context.budget);
      },
    }),
  }));
}

builder.mutationField('ltrim', (t) =>
  t.boolean({
    description: 'Keeps only the items from `start` to `stop`.',
    nullable: true,
    args: { ...keyArgs, start: t.arg.int({ required: true }), stop: t.arg.int({ required: true }) },
    resolve: (_root, args, context) => mapAnswer(storeOf(context, args).trim(args.key, args), () => true),
  }),
);
