import { type ChangeRow, type HistoryPoint, MAX_CHANGES, type Rates } from '@ebbcache/control';
import { pageSize } from '../limits/limits';
import { builder } from './builder';
import { admitInsight, NamespaceType } from './namespace-type';
import { NamespaceConfigPatch } from './settings';

const HistoryPointType = builder.objectRef<HistoryPoint>('HistoryPoint').implement({
  description: 'Counts within one step; gauges at its end.',
  fields: (t) => ({
    at: t.expose('atMs', { type: 'DateTime', description: 'When the step starts.' }),
    stepSeconds: t.exposeInt('stepSeconds'),
    keys: t.expose('keys', { type: 'SafeInt' }),
    usedMemory: t.expose('usedMemory', { type: 'SafeInt' }),
    maxmemory: t.expose('maxmemory', { type: 'SafeInt' }),
    hits: t.expose('hits', { type: 'SafeInt' }),
    misses: t.expose('misses', { type: 'SafeInt' }),
    missesAfterEviction: t.expose('missesAfterEviction', { type: 'SafeInt', nullable: true }),
    missesAfterExpiry: t.expose('missesAfterExpiry', { type: 'SafeInt', nullable: true }),
    expiredKeys: t.expose('expiredKeys', { type: 'SafeInt' }),
    evictedKeys: t.expose('evictedKeys', { type: 'SafeInt' }),
    rejectedWrites: t.expose('rejectedWrites', { type: 'SafeInt' }),
  }),
});

const RatesType = builder.objectRef<Rates>('Rates').implement({
  description: 'Over a minute, or up to the neighbouring change.',
  fields: (t) => ({
    hitRate: t.exposeFloat('hitRate', { nullable: true, description: 'Null with no read.' }),
    evictedPerSecond: t.exposeFloat('evictedPerSecond'),
    expiredPerSecond: t.exposeFloat('expiredPerSecond'),
  }),
});

const BY_HELP = 'The name of the API key, or "admin token".';

const ConfigChange = builder.objectRef<ChangeRow>('ConfigChange').implement({
  fields: (t) => ({
    id: t.exposeID('id'),
    at: t.expose('atMs', { type: 'DateTime' }),
    by: t.exposeString('by', { description: BY_HELP }),
    before: t.field({ type: NamespaceConfigPatch, resolve: ({ details }) => details.before }),
    after: t.field({ type: NamespaceConfigPatch, resolve: ({ details }) => details.after }),
    ratesBefore: t.field({ type: RatesType, nullable: true, resolve: ({ details }) => details.ratesBefore }),
    ratesAfter: t.field({
      description: 'So far, during the first minute. Null until a whole second has passed.',
      type: RatesType,
      nullable: true,
      resolve: ({ details }) => details.ratesAfter,
    }),
  }),
});

const Flush = builder.objectRef<ChangeRow>('Flush').implement({
  fields: (t) => ({ at: t.expose('atMs', { type: 'DateTime' }), by: t.exposeString('by', { description: BY_HELP }) }),
});

const firstArgs = builder.args((t) => ({ first: t.int({ required: true, defaultValue: 50 }) }));

builder.objectFields(NamespaceType, (t) => ({
  history: t.field({
    description:
      'Oldest first: seconds for the last 15 minutes, minutes for 48 hours, hours for 30 days. A step in which the server was down has no point. `stepSeconds` is rounded up to a multiple of what is kept.',
    type: [HistoryPointType],
    nullable: true,
    args: {
      from: t.arg({ type: 'DateTime', required: true }),
      to: t.arg({ type: 'DateTime' }),
      stepSeconds: t.arg.int(),
    },
    resolve(namespace, { from, to, stepSeconds }, context) {
      admitInsight(namespace, context);
      return context.services.insights.history(namespace, { fromMs: from, toMs: to, stepSeconds });
    },
  }),
  changes: t.field({
    description: 'Newest first.',
    type: [ConfigChange],
    nullable: true,
    args: firstArgs,
    resolve(namespace, { first }, context) {
      admitInsight(namespace, context);
      return context.services.insights.changes(namespace, Math.min(pageSize(first), MAX_CHANGES));
    },
  }),
  flushes: t.field({
    description: 'Newest first, and at most one a second.',
    type: [Flush],
    nullable: true,
    args: firstArgs,
    resolve(namespace, { first }, context) {
      admitInsight(namespace, context);
      return context.services.insights.flushes(namespace, Math.min(pageSize(first), MAX_CHANGES));
    },
  }),
}));
