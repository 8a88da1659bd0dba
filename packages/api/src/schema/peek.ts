import { type ContentPage, type KeyType, mapAnswer } from '@ebbcache/commands';
import type { Member } from '@ebbcache/store';
import { readablePrefixes, storeOf } from '../context';
import { pageSize } from '../limits/limits';
import { builder, keyArgs } from './builder';
import { KeyEventType } from './key-events';
import { chargeKeyInfos, KeyInfoType, PageInfoType, withVisibleTags } from './key-info';

const KeyMember = builder.objectRef<{ type: KeyType; member: Member }>('KeyMember').implement({
  fields: (t) => ({
    name: t.string({
      description: "A hash's field, a list's item or a set's member.",
      resolve: ({ member }) => member[0],
    }),
    value: t.string({
      description: 'Only in a hash.',
      nullable: true,
      resolve: ({ type, member }) => (type === 'HASH' ? (member[1] as string) : null),
    }),
    score: t.float({
      description: 'Only in a sorted set.',
      nullable: true,
      resolve: ({ type, member }) => (type === 'ZSET' ? (member[1] as number) : null),
    }),
  }),
});

const KeyContent = builder.objectRef<ContentPage>('KeyContent').implement({
  fields: (t) => ({
    info: t.field({
      type: KeyInfoType,
      resolve: (page, _args, context, info) => chargeKeyInfos([page.info], context, info)[0],
    }),
    length: t.expose('length', { type: 'SafeInt', description: "A string's bytes, or a container's members, in all." }),
    value: t.exposeString('value', { nullable: true, description: 'Up to 64 KiB of a string. Null for a container.' }),
    members: t.field({
      description: 'Null for a string.',
      type: [KeyMember],
      nullable: true,
      resolve({ members, info: { type } }, _args, { budget }, info) {
        const lengthOf = (part: 0 | 1) => members?.reduce((sum, member) => sum + String(member[part]).length, 0) ?? 0;
        budget.chargeObjects(info, members?.length ?? 0, { name: lengthOf(0), value: lengthOf(1) });
        return members?.map((member) => ({ type, member }));
      },
    }),
    pageInfo: t.field({ type: PageInfoType, resolve: (page) => page }),
  }),
});

builder.queryFields((t) => ({
  peek: t.field({
    description: 'One page of a key of any type. Counts as no access, hit or miss. `first` is for members.',
    type: KeyContent,
    nullable: true,
    args: { ...keyArgs, first: t.arg.int({ required: true, defaultValue: 100 }), after: t.arg.string() },
    resolve(_root, args, context, info) {
      context.budget.assertRoom();
      return mapAnswer(storeOf(context, args).peek(args.key, pageSize(args.first), args.after), (page) => {
        context.budget.chargeObjects(info, 1, { value: page?.value?.length ?? 0 });
        return page && { ...page, info: withVisibleTags(page.info, readablePrefixes(context, args)) };
      });
    },
  }),
  whyMissing: t.field({
    description: 'How a missing key went. Null when the key exists, never did, or went too long ago.',
    type: KeyEventType,
    nullable: true,
    args: keyArgs,
    resolve(_root, args, context, info) {
      context.budget.chargeObjects(info, 1, { key: args.key.length });
      return storeOf(context, args).whyMissing(args.key);
    },
  }),
}));
