import { assertLive } from '@ebbcache/dispatch';
import type { GraphQLFieldResolver, GraphQLSchema } from 'graphql';
import type { Context } from '../context';
import { RULES, type Rule, type RuleArguments } from './rules';

type Resolver = GraphQLFieldResolver<unknown, Context, RuleArguments>;

/** Puts each root field behind its rule, but for the commands, which the dispatcher guards. */
export function guardSchema(schema: GraphQLSchema): GraphQLSchema {
  for (const type of [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()]) {
    for (const field of Object.values(type?.getFields() ?? {})) {
      if (field.subscribe) field.resolve = whileLive(field.resolve as Resolver);
      if (field.extensions.command) continue;
      const rule = type && RULES[type.name][field.name];
      if (!rule) throw new Error(`${type?.name}.${field.name} has no access rule.`);
      if (field.subscribe) field.subscribe = guarded(field.subscribe, rule);
      else field.resolve = guarded(field.resolve as Resolver, rule);
    }
  }
  return schema;
}

function guarded(resolve: Resolver, rule: Rule): Resolver {
  return whileLive((root, args, context, info) => {
    const { credential } = context;
    if (!credential.isServerAdmin) {
      rule(context, args, info.fieldName);
      credential.facts.allowance?.spend(1);
    }
    return resolve(root, args, context, info);
  });
}

/** A request may have been read, or may have waited, for longer than its credential lasted. */
function whileLive(resolve: Resolver): Resolver {
  return (root, args, context, info) => {
    assertLive(context.credential);
    return resolve(root, args, context, info);
  };
}
