import type { GraphQLField, GraphQLFieldResolver, GraphQLResolveInfo, GraphQLSchema } from 'graphql';
import type { Context } from '../context';
import { assertLive } from './checks';
import { type ReachArguments, RULES, type Rule } from './rules';
import { whileLive } from './while-live';

type Resolver = GraphQLFieldResolver<unknown, Context, ReachArguments>;

/** Puts each root field behind its rule. That is below the transports and both lanes, so none can differ. */
export function guardSchema(schema: GraphQLSchema): GraphQLSchema {
  for (const type of [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()]) {
    for (const field of Object.values(type?.getFields() ?? {})) {
      const rule = type && RULES[type.name][field.name];
      if (!rule) throw new Error(`${type?.name}.${field.name} has no access rule.`);
      if (field.subscribe) guardSubscription(field, rule);
      else field.resolve = paced(guarded(field.resolve as Resolver, rule));
    }
  }
  return schema;
}

function paced(resolve: Resolver): Resolver {
  return (root, args, context, info) =>
    context.pace.mayRunNow()
      ? resolve(root, args, context, info)
      : context.pace.later(() => (isAbandonedRead(context, info) ? null : resolve(root, args, context, info)));
}

function isAbandonedRead({ connection }: Context, { operation }: GraphQLResolveInfo): boolean {
  return connection.isOver && operation.operation === 'query';
}

function guarded(resolve: Resolver, rule: Rule): Resolver {
  return (root, args, context, info) => {
    const { credential } = context;
    // A request may have been read, or may have waited, for longer than its credential lasted.
    assertLive(credential);
    if (!credential.isServerAdmin) {
      rule(context, args, info.fieldName);
      credential.facts.allowance?.spend(countKeys(args));
    }
    return resolve(root, args, context, info);
  };
}

/** What a field counts for in a rate limit. Each tag to invalidate counts as a key. */
function countKeys({ key, keys, entries, tags }: ReachArguments): number {
  return key === undefined ? (keys ?? entries ?? tags)?.length || 1 : 1;
}

function guardSubscription(field: GraphQLField<unknown, Context, ReachArguments>, rule: Rule): void {
  const subscribe = guarded(field.subscribe as Resolver, rule);
  const resolve = field.resolve as Resolver;
  field.subscribe = (root, args, context, info) =>
    whileLive(
      subscribe(root, args, context, info) as AsyncIterableIterator<unknown>,
      context.credential.facts.lifetime,
    );
  field.resolve = (item, args, context, info) => {
    assertLive(context.credential);
    return resolve(item, args, context, info);
  };
}
