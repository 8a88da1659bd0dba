import { mapAnswer } from '@ebbcache/commands';
import { storeOf } from '../context';
import { withinListLimit } from '../limits/limits';
import { builder, keyArgs, namespaceArgs } from './builder';

const SetCondition = builder.enumType('SetCondition', {
  values: {
    NX: { description: 'Only if the key is missing.' },
    XX: { description: 'Only if the key exists.' },
  } as const,
});

const ExpireCondition = builder.enumType('ExpireCondition', {
  values: {
    NX: { description: 'Only if the key has no expiry.' },
    XX: { description: 'Only if the key has an expiry.' },
    GT: { description: 'Only if the new expiry is later.' },
    LT: { description: 'Only if the new expiry is sooner.' },
  } as const,
});

const EntryInput = builder.inputType('EntryInput', {
  fields: (t) => ({
    key: t.string({ required: true }),
    value: t.string({ required: true }),
    ttl: t.int({ description: 'Seconds.' }),
    ttlMs: t.field({ type: 'SafeInt' }),
    tags: t.stringList(),
  }),
});

const expiryArgs = builder.args((t) => ({
  ttl: t.int({ description: 'Seconds.' }),
  ttlMs: t.field({ type: 'SafeInt' }),
  expiresAt: t.field({ type: 'DateTime' }),
}));

builder.mutationFields((t) => ({
  set: t.boolean({
    description:
      'False when a condition held the write back. Takes at most one of ttl, ttlMs, expiresAt, keepTtl, persist.',
    nullable: true,
    args: {
      ...keyArgs,
      value: t.arg.string({ required: true }),
      ...expiryArgs,
      keepTtl: t.arg.boolean(),
      persist: t.arg.boolean({ description: "No expiry, whatever the namespace's defaultTtl." }),
      jitter: t.arg.int({
        description: "Adds a random 0 to `jitter` seconds to ttl or ttlMs. Overrides the namespace's ttlJitter.",
      }),
      when: t.arg({ type: SetCondition }),
      ifValue: t.arg.string({ description: 'Only if the key holds this value now.' }),
      tags: t.arg.stringList({ description: 'For `invalidate`.' }),
      refreshAfter: t.arg.int({
        description: 'Seconds after which `claim` asks one caller to recompute the value, while all still read it.',
      }),
      lease: t.arg.string({ description: 'From `claim`.' }),
    },
    resolve: (_root, args, context) => storeOf(context, args).set(args.key, args.value, args),
  }),
  setMany: t.booleanList({
    description: 'Applied in order. An entry that fails gives null and an error at its index.',
    nullable: { list: true, items: true },
    args: { ...namespaceArgs, entries: t.arg({ type: [EntryInput], required: true }) },
    resolve(_root, args, context) {
      context.budget.assertRoom();
      return mapAnswer(storeOf(context, args).setMany(withinListLimit(args.entries, 'entries')), (outcomes) => {
        context.budget.countOutcomes(outcomes);
        // GraphQL turns an Error in a list into null and an error at its index, which Pothos's types do not know.
        return outcomes as boolean[];
      });
    },
  }),
  del: t.int({
    description: 'How many of the keys existed.',
    nullable: true,
    args: { ...namespaceArgs, keys: t.arg.stringList({ required: true }) },
    resolve: (_root, args, context) => storeOf(context, args).del(withinListLimit(args.keys, 'keys')),
  }),
  expire: t.boolean({
    description: 'False when the key is missing or a condition fails. Takes exactly one of ttl, ttlMs, expiresAt.',
    nullable: true,
    args: { ...keyArgs, ...expiryArgs, when: t.arg({ type: [ExpireCondition] }) },
    resolve(_root, args, context) {
      if (args.when) withinListLimit(args.when, 'when');
      return storeOf(context, args).expire(args.key, args);
    },
  }),
  persist: t.boolean({
    description: 'True when an expiry was removed.',
    nullable: true,
    args: keyArgs,
    resolve: (_root, args, context) => storeOf(context, args).persist(args.key),
  }),
  incr: t.field({
    description: 'The new count. `ttl` applies only when this call creates the key.',
    type: 'SafeInt',
    nullable: true,
    args: { ...keyArgs, by: t.arg.int({ required: true, defaultValue: 1 }), ttl: expiryArgs.ttl },
    resolve: (_root, args, context) => storeOf(context, args).incr(args.key, args.by, args.ttl),
  }),
}));
