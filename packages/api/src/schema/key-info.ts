import { isWithin, type KeyInfo, type KeyPage, mapAnswer, type Prefixes } from '@ebbcache/commands';
import { BURST_KEYS } from '@ebbcache/control';
import type { GraphQLResolveInfo } from 'graphql';
import { type Context, readablePrefixes, storeOf } from '../context';
import { LIMITS, pageSize } from '../limits/limits';
import { builder, keyArgs, namespaceArgs } from './builder';

/** What a scan's millisecond counts for in a rate limit, beside the keys that it returns. */
const KEYS_PER_SCAN = 10;

const KeyTypeEnum = builder.enumType('KeyType', { values: ['STRING', 'HASH', 'LIST', 'SET', 'ZSET'] as const });

export const KeyInfoType = builder.objectRef<KeyInfo>('KeyInfo').implement({
  fields: (t) => ({
    key: t.exposeString('key'),
    type: t.expose('type', { type: KeyTypeEnum }),
    bytes: t.expose('bytes', { type: 'SafeInt', description: 'What the key adds to usedMemory.' }),
    expiresAt: t.expose('expiresAtMs', { type: 'DateTime', nullable: true }),
    idleMs: t.expose('idleMs', { type: 'SafeInt', nullable: true, description: 'Since the last access.' }),
    frequency: t.exposeInt('frequency', { nullable: true, description: 'The LFU counter, 0 to 255, after decay.' }),
    refreshAt: t.expose('refreshAtMs', {
      type: 'DateTime',
      nullable: true,
      description: 'When its refreshAfter is up.',
    }),
    tags: t.stringList({
      resolve({ tags }, _args, { budget }) {
        for (const tag of tags) budget.charge(tag);
        return tags;
      },
    }),
  }),
});

export const PageInfoType = builder.objectRef<Pick<KeyPage, 'cursor' | 'hasMore'>>('PageInfo').implement({
  fields: (t) => ({
    hasNextPage: t.exposeBoolean('hasMore'),
    endCursor: t.exposeString('cursor', { nullable: true }),
  }),
});

const KeyPageType = builder.objectRef<KeyPage>('KeyPage').implement({
  fields: (t) => ({
    nodes: t.field({
      type: [KeyInfoType],
      resolve: ({ keys }, _args, context, info) => chargeKeyInfos(keys, context, info),
    }),
    pageInfo: t.field({ type: PageInfoType, resolve: (page) => page }),
  }),
});

builder.queryFields((t) => ({
  inspect: t.field({
    description: "A key's metadata. Counts as no access.",
    type: KeyInfoType,
    nullable: true,
    args: keyArgs,
    resolve: (_root, args, context, info) =>
      mapAnswer(storeOf(context, args).inspect(args.key), (found) => {
        if (found) context.budget.chargeObjects(info, 1, { key: found.key.length });
        return found && withVisibleTags(found, readablePrefixes(context, args));
      }),
  }),
  keys: t.field({
    description: 'Keys that match a glob. A page may be short, or empty, before the last.',
    type: KeyPageType,
    nullable: true,
    args: {
      ...namespaceArgs,
      pattern: t.arg.string({ required: true, defaultValue: '*' }),
      first: t.arg.int({ required: true, defaultValue: 100 }),
      after: t.arg.string(),
    },
    resolve(_root, args, context) {
      const { allowance } = context.credential.facts;
      const prefixes = readablePrefixes(context, args);
      const limit = Math.min(pageSize(args.first), allowance ? BURST_KEYS : LIMITS.listItems);
      return mapAnswer(storeOf(context, args).scan(args.pattern, limit, args.after, prefixes), (page) => {
        allowance?.owe(KEYS_PER_SCAN + page.keys.length);
        return { ...page, keys: page.keys.map((info) => withVisibleTags(info, prefixes)) };
      });
    },
  }),
}));

export function withVisibleTags(info: KeyInfo, prefixes: Prefixes): KeyInfo {
  return info.tags.length === 0 ? info : { ...info, tags: info.tags.filter((tag) => isWithin(prefixes, tag)) };
}

export function chargeKeyInfos(keys: KeyInfo[], { budget }: Context, info: GraphQLResolveInfo): KeyInfo[] {
  budget.chargeObjects(info, keys.length, { key: keys.reduce((sum, { key }) => sum + key.length, 0) });
  return keys;
}
