import type { Namespace } from '@ebbcache/control';
import { mapAnswer } from '@ebbcache/store';
import { builder } from './builder';
import { NamespaceConfig, NamespaceConfigInput } from './settings';
import { StatsType, statsOf } from './stats';

const NamespaceType = builder.objectRef<Namespace>('Namespace').implement({
  fields: (t) => ({
    id: t.exposeID('id'),
    name: t.exposeString('name'),
    config: t.expose('settings', { type: NamespaceConfig }),
    stats: t.field({ type: StatsType, nullable: true, resolve: statsOf }),
  }),
});

const nameArgs = builder.args((t) => ({ name: t.string({ required: true }) }));

builder.queryFields((t) => ({
  namespaces: t.field({
    description: 'Those that the credential may see, by name.',
    type: [NamespaceType],
    nullable: true,
    resolve(_root, _args, { services, budget }, info) {
      const all = services.namespaces.list();
      budget.chargeObjects(info, all.length);
      return all;
    },
  }),
  namespace: t.field({
    type: NamespaceType,
    nullable: true,
    args: nameArgs,
    resolve: (_root, { name }, { services }) => services.namespaces.get(name),
  }),
}));

builder.mutationFields((t) => ({
  createNamespace: t.field({
    description: '`config` overrides the defaults.',
    type: NamespaceType,
    nullable: true,
    args: { ...nameArgs, config: t.arg({ type: NamespaceConfigInput }) },
    resolve: (_root, { name, config }, { services }) => services.namespaces.create(name, config ?? {}),
  }),
  configureNamespace: t.field({
    description: 'Changes the given settings on the running namespace: all of them or none.',
    type: NamespaceType,
    nullable: true,
    args: { ...nameArgs, config: t.arg({ type: NamespaceConfigInput, required: true }) },
    resolve: (_root, { name, config }, { services }) => services.namespaces.configure(name, config),
  }),
  flushNamespace: t.boolean({
    description: 'Removes every key.',
    nullable: true,
    args: nameArgs,
    resolve: (_root, { name }, { services }) => mapAnswer(services.namespaces.get(name).store.flush(), () => true),
  }),
  deleteNamespace: t.boolean({
    description: 'Removes the keys and the settings.',
    nullable: true,
    args: nameArgs,
    resolve: (_root, { name }, { services }) => services.namespaces.delete(name).then(() => true),
  }),
}));
