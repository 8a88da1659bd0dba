import { type CopyProgress, copyKeys } from '@ebbcache/control';
import { changerOf } from '@ebbcache/dispatch';
import { PRESETS, type PresetName } from '@ebbcache/store';
import { namespaceOf, visibleNamespaces } from '../context';
import { asResult, builder, namespaceArgs } from './builder';
import { PageInfoType } from './command-results';
import { NamespaceType } from './namespace-type';
import { NamespaceConfigInput } from './settings';

export const Preset = builder.enumType('Preset', {
  values: Object.fromEntries(
    Object.entries(PRESETS).map(([name, { help }]) => [name, { description: help, value: name as PresetName }]),
  ),
});

const CopiedPage = builder.objectRef<CopyProgress>('CopiedPage').implement({
  fields: (t) => ({
    copiedKeys: t.exposeInt('copiedKeys'),
    annotatedKeys: t.exposeInt('annotatedKeys', { description: 'Those that left their tags or refreshAfter behind.' }),
    pageInfo: t.field({ type: PageInfoType, resolve: (page) => page }),
  }),
});

const nameArgs = builder.args((t) => ({ name: t.string({ required: true }) }));

builder.queryFields((t) => ({
  namespaces: t.field({
    description: 'Those that the credential may see, by name.',
    type: [NamespaceType],
    nullable: true,
    resolve: (_root, _args, context) => visibleNamespaces(context),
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
    description:
      "`config` overrides `preset`, which overrides the defaults. `backend` names a Valkey deployment in the server's settings, whose own settings then stand in for the defaults.",
    type: NamespaceType,
    nullable: true,
    args: {
      ...nameArgs,
      preset: t.arg({ type: Preset }),
      config: t.arg({ type: NamespaceConfigInput }),
      backend: t.arg.string(),
    },
    resolve: (_root, { name, preset, config, backend }, { services, credential }) =>
      services.namespaces.create(name, config ?? {}, { preset, backend, by: credential.label }),
  }),
  configureNamespace: t.field({
    description: 'Changes the given settings on the running namespace: all of them or none.',
    type: NamespaceType,
    nullable: true,
    args: { ...nameArgs, config: t.arg({ type: NamespaceConfigInput, required: true }) },
    resolve: (_root, { name, config }, { services, credential }) =>
      services.namespaces.configure(name, config, changerOf(credential)),
  }),
  flushNamespace: t.boolean({
    description: 'Removes every key.',
    nullable: true,
    args: nameArgs,
    resolve: (_root, { name }, { services, credential }) =>
      services.namespaces.flush(name, credential.label).then(() => true),
  }),
  save: t.boolean({
    description: 'Writes a snapshot, or rewrites the log. Returns once it is on disk.',
    nullable: true,
    args: namespaceArgs,
    resolve: (_root, args, context) =>
      namespaceOf(context, args)
        .store.save()
        .then(() => true),
  }),
  copyKeys: t.field({
    description:
      "Copies one page of an embedded namespace's keys to another namespace, with their deadlines and costs.",
    type: CopiedPage,
    nullable: true,
    args: { from: t.arg.string({ required: true }), to: t.arg.string({ required: true }), after: t.arg.string() },
    resolve: (_root, { from, to, after }, { services: { namespaces } }) =>
      asResult(copyKeys(namespaces.get(from), namespaces.get(to), after)),
  }),
  deleteNamespace: t.boolean({
    description: 'Removes the keys, the settings and the files. Keys on a backend stay there.',
    nullable: true,
    args: nameArgs,
    resolve: (_root, { name }, { services }) => services.namespaces.delete(name).then(() => true),
  }),
}));
