import { type Answer, type Entry, mapAnswer } from '@ebbcache/commands';
import type { GraphQLResolveInfo } from 'graphql';
import { type Context, type NamespaceArgument, namespaceOf } from '../context';
import { builder, keyArgs } from './builder';

interface KeyedEntry extends Entry {
  id: string;
  key: string;
}

const EntryType = builder.objectRef<KeyedEntry>('Entry').implement({
  description: 'A key that is missing has an Entry too, with no value.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Stable for one namespace and key.' }),
    key: t.exposeString('key'),
    value: t.exposeString('value', { nullable: true }),
    expiresAt: t.expose('expiresAtMs', { type: 'DateTime', nullable: true }),
  }),
});

function readEntry(
  _root: unknown,
  args: NamespaceArgument & { key: string },
  context: Context,
  info: GraphQLResolveInfo,
): Answer<KeyedEntry> {
  const { key } = args;
  const { name, store } = namespaceOf(context, args);
  context.budget.assertRoom();
  return mapAnswer(store.entry(key), ({ value, expiresAtMs }) => {
    context.budget.chargeObjects(info, 1, { id: key.length, key: key.length, value: value?.length ?? 0 });
    // A namespace's name has no colon, so no two ids are alike.
    return { id: `${name}:${key}`, key, value, expiresAtMs };
  });
}

builder.queryField('entry', (t) =>
  t.field({
    description: 'As `get`, in the form that normalised client caches keep up to date.',
    type: EntryType,
    nullable: true,
    args: keyArgs,
    resolve: readEntry,
  }),
);

builder.mutationField('entry', (t) =>
  t.field({
    description:
      "Reads a key after the writes before it in the same request: refreshes a client's cache, or slides a session.",
    type: EntryType,
    nullable: true,
    args: keyArgs,
    resolve: readEntry,
  }),
);
