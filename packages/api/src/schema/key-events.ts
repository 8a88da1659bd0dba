import { KEY_EVENT_KINDS, type KeyEvent, type KeyEventBatch } from '@ebbcache/commands';
import { namespaceOf, readablePrefixes, storeOf } from '../context';
import { builder, namespaceArgs } from './builder';

const KeyEventKind = builder.enumType('KeyEventKind', { values: KEY_EVENT_KINDS });

export const KeyEventType = builder.objectRef<KeyEvent>('KeyEvent').implement({
  fields: (t) => ({
    kind: t.expose('kind', { type: KeyEventKind }),
    key: t.exposeString('key', { nullable: true, description: 'Null for FLUSHED.' }),
    at: t.expose('atMs', { type: 'DateTime' }),
  }),
});

const KeyEventBatchType = builder.objectRef<KeyEventBatch>('KeyEventBatch').implement({
  fields: (t) => ({
    events: t.field({
      type: [KeyEventType],
      resolve({ events }, _args, { budget }, info) {
        budget.chargeObjects(info, events.length, {
          key: events.reduce((sum, { key }) => sum + (key?.length ?? 0), 0),
        });
        return events;
      },
    }),
    cursor: t.exposeString('cursor'),
    gap: t.exposeBoolean('gap', {
      description: 'True when events before this batch were lost: read again what matters.',
    }),
  }),
});

builder.subscriptionField('keyEvents', (t) =>
  t.field({
    description: 'Starts with an empty batch that carries the cursor. `after` resumes from a cursor.',
    type: KeyEventBatchType,
    args: {
      ...namespaceArgs,
      pattern: t.arg.string({ required: true, defaultValue: '*' }),
      kinds: t.arg({ type: [KeyEventKind] }),
      after: t.arg.string(),
    },
    subscribe: (_root, args, context) =>
      storeOf(context, args).keyEvents({ ...args, prefixes: readablePrefixes(context, args) }),
    resolve(batch, args, context) {
      // The last batch of a namespace that was deleted turns into the error that says so.
      namespaceOf(context, args);
      return batch;
    },
  }),
);
