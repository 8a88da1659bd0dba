import type { Access } from '@ebbcache/control';
import { type Context, type NamespaceArgument, namespaceOf } from '../context';
import { assertReachesAllOf, assertServerAdmin, assertWithin, forbidden, requirePrefixes } from './checks';

interface Tagged {
  tags?: readonly string[] | null;
}

/** The arguments that say what a root field reaches. Every field uses these names for them. */
export interface ReachArguments extends NamespaceArgument, Tagged {
  name?: string;
  key?: string;
  keys?: readonly string[];
  entries?: readonly (Tagged & { key: string })[];
}

/** Throws FORBIDDEN, or lets the field run. */
export type Rule = (context: Context, args: ReachArguments, field: string) => void;

/** The field shows no key, or itself leaves out what the credential may not see. */
const anyone: Rule = () => undefined;

const serverAdmin: Rule = ({ credential }, _args, field) => assertServerAdmin(credential, field);

const noToken: Rule = ({ credential }) => {
  if (credential.facts.kind === 'TOKEN') throw forbidden('A token cannot make another. Use an API key.');
};

/** Every key and tag that the field names. One that names none filters by the prefixes itself. */
const keys =
  (access: Access): Rule =>
  (context, args) => {
    const prefixes = requirePrefixes(context.credential, namespaceOf(context, args), access);
    if (prefixes.includes('')) return;
    for (const key of args.keys ?? []) assertWithin(prefixes, 'key', key, access);
    for (const { key, tags } of [args, ...(args.entries ?? [])]) {
      if (key !== undefined) assertWithin(prefixes, 'key', key, access);
      for (const tag of tags ?? []) assertWithin(prefixes, 'tag', tag, access);
    }
  };

const wholeNamespace =
  (access: Access): Rule =>
  (context, { namespace, name }) =>
    assertReachesAllOf(context.credential, namespaceOf(context, { namespace: namespace ?? name }), access);

const each = (rule: Rule, fields: string): Record<string, Rule> =>
  Object.fromEntries(fields.split(' ').map((field) => [field, rule]));

/** Who may use each root field. The schema does not build with a field that is missing here. */
export const RULES: Record<string, Record<string, Rule | undefined>> = {
  Query: {
    ...each(keys('READ'), 'get entry getMany exists ttl pttl inspect keys peek whyMissing'),
    ...each(keys('READ'), 'hget hgetall hlen lrange llen smembers sismember scard zrange zscore zcard'),
    ...each(anyone, 'viewer namespaces namespace settingDefinitions'),
    stats: wholeNamespace('READ'),
    ...each(serverAdmin, 'apiKeys server'),
  },
  Mutation: {
    entry: keys('READ'),
    ...each(keys('WRITE'), 'set setMany del expire persist incr claim release invalidate'),
    ...each(keys('WRITE'), 'hset hdel lpush rpush lpop rpop ltrim sadd srem zadd zrem'),
    ...each(wholeNamespace('ADMIN'), 'configureNamespace flushNamespace save'),
    ...each(serverAdmin, 'createNamespace deleteNamespace copyKeys createApiKey revokeApiKey'),
    createToken: noToken,
  },
  Subscription: {
    keyEvents: keys('READ'),
    stats: wholeNamespace('READ'),
    allStats: anyone,
  },
};
