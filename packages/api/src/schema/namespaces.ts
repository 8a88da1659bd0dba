import type { Namespace } from '@ebbcache/control';
import { PRESETS, type PresetName } from '@ebbcache/store';
import { assertReachesAllOf, assertServerAdmin } from '../access/checks';
import { namespaceOf, storeOf, visibleNamespaces } from '../context';
import { builder, namespaceArgs } from './builder';
import { NamespaceConfig, NamespaceConfigInput } from './settings';
import { StatsType, statsOf } from './stats';

const NamespaceType = builder.objectRef<Namespace>('Namespace').implement({
  fields: (t) => ({
    id: t.exposeID('id'),
    name: t.exposeString('name'),
    config: t.expose('settings', { type: NamespaceConfig }),
    stats: t.field({
      type: StatsType,
      nullable: true,
      resolve(namespace, _args, { credential }) {
        assertReachesAllOf(credential, namespace, 'READ');
        return statsOf(namespace);
      },
    }),
  }),
});

const Preset = builder.enumType('Preset', {
  values: Object.fromEntries(
    Object.entries(PRESETS).map(([name, { help }]) => [name, { description: help, value: name as PresetName }]),
  ),
});

const nameArgs = builder.args((t) => ({ name: t.string({ required: true }) }));

builder.queryFields((t) => ({
  namespaces: t.field({
    description: 'Those that the credential may see, by name.',
    type: [NamespaceType],
    nullable: true,
    resolve(_root, _args, context, info) {
      const all = visibleNamespaces(context);
      context.budget.chargeObjects(info, all.length);
      return all;
    },
  }),
  namespace: t.field({
    type: NamespaceType,
    nullable: true,
    args: nameArgs,
    resolve: (_root, { name }, context) => namespaceOf(context, { namespace: name }),
  }),
}));

builder.mutationFields((t) => ({
  createNamespace: t.field({
    description: '`config` overrides `preset`, which overrides the defaults.',
    type: NamespaceType,
    nullable: true,
    args: { ...nameArgs, preset: t.arg({ type: Preset }), config: t.arg({ type: NamespaceConfigInput }) },
    resolve: (_root, { name, preset, config }, { services }) => services.namespaces.create(name, config ?? {}, preset),
  }),
  configureNamespace: t.field({
    description: 'Changes the given settings on the running namespace: all of them or none.',
    type: NamespaceType,
    nullable: true,
    args: { ...nameArgs, config: t.arg({ type: NamespaceConfigInput, required: true }) },
    resolve: (_root, { name, config }, { services, credential }) =>
      services.namespaces.configure(name, config, (namespace, next) => {
        // By its turn, the name may be another namespace's.
        assertReachesAllOf(credential, namespace, 'ADMIN');
        const isRaised =
          (next.maxmemory || Number.POSITIVE_INFINITY) > (namespace.settings.maxmemory || Number.POSITIVE_INFINITY);
        if (isRaised) assertServerAdmin(credential, 'Raising maxmemory');
      }),
  }),
  flushNamespace: t.boolean({
    description: 'Removes every key.',
    nullable: true,
    args: nameArgs,
    resolve: (_root, { name }, { services }) =>
      services.namespaces
        .get(name)
        .store.flush()
        .then(() => true),
  }),
  save: t.boolean({
    description: 'Writes a snapshot, or rewrites the log. Returns once it is on disk.',
    nullable: true,
    args: namespaceArgs,
    resolve: (_root, args, context) =>
      storeOf(context, args)
        .save()
        .then(() => true),
  }),
  deleteNamespace: t.boolean({
    description: 'Removes the keys, the settings and the files.',
    nullable: true,
    args: nameArgs,
    resolve: (_root, { name }, { services }) => services.namespaces.delete(name).then(() => true),
  }),
}));
