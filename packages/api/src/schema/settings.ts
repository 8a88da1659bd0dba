import {
  describeRange,
  formatSetting,
  type NamespaceSettings,
  SETTING_NAMES,
  SETTINGS,
  type SettingDefinition,
  type SettingName,
} from '@ebbcache/store';
import type { EnumRef } from '@pothos/core';
import { type BuilderTypes, builder } from './builder';

type NamedDefinition = SettingDefinition & { name: SettingName };

interface FieldTypes {
  output: EnumRef<BuilderTypes, string> | 'SafeInt' | 'Int' | 'Boolean';
  input: EnumRef<BuilderTypes, string> | 'ByteSize' | 'Int' | 'Boolean';
}

const definitions = SETTING_NAMES.map((name): NamedDefinition => ({ name, ...SETTINGS[name] }));

const fields = definitions.map((definition) => {
  const range = 'min' in definition ? ` Range: ${describeRange(definition)}.` : '';
  const description = `${definition.help}${range} Default: ${formatSetting(definition, definition.default)}.`;
  return { name: definition.name, description, ...typesOf(definition) };
});

function typesOf(definition: SettingDefinition): FieldTypes {
  if (definition.kind === 'CHOICE') {
    const values = Object.entries(definition.choices).map(([value, description]) => [value, { description }] as const);
    const type = builder.enumType(definition.typeName, { values: Object.fromEntries(values) });
    return { output: type, input: type };
  }
  if (definition.kind === 'BOOLEAN') return { output: 'Boolean', input: 'Boolean' };
  return definition.kind === 'BYTES' ? { output: 'SafeInt', input: 'ByteSize' } : { output: 'Int', input: 'Int' };
}

export const NamespaceConfig = builder.objectRef<NamespaceSettings>('NamespaceConfig').implement({
  fields: (t) =>
    Object.fromEntries(
      fields.map(({ name, description, output }) => [
        name,
        t.field({ type: output, description, resolve: (settings) => settings[name] }),
      ]),
    ),
});

export const NamespaceConfigPatch = builder.objectRef<Partial<NamespaceSettings>>('NamespaceConfigPatch').implement({
  description: 'Only the settings concerned are set, so applying it disturbs no other.',
  fields: (t) =>
    Object.fromEntries(
      fields.map(({ name, output }) => [
        name,
        t.field({ type: output, nullable: true, resolve: (patch) => patch[name] }),
      ]),
    ),
});

export const EvictionPolicy = fields[SETTING_NAMES.indexOf('policy')].output as EnumRef<BuilderTypes, string>;

export const NamespaceConfigInput = builder.inputRef<Record<string, unknown>>('NamespaceConfigInput').implement({
  fields: (t) =>
    Object.fromEntries(fields.map(({ name, description, input }) => [name, t.field({ type: input, description })])),
});

const SettingKind = builder.enumType('SettingKind', { values: ['CHOICE', 'INTEGER', 'BYTES', 'BOOLEAN'] as const });

const SettingChoice = builder.objectRef<[value: string, help: string]>('SettingChoice').implement({
  fields: (t) => ({
    value: t.string({ resolve: ([value]) => value }),
    help: t.string({ resolve: ([, help]) => help }),
  }),
});

const SettingDefinitionType = builder.objectRef<NamedDefinition>('SettingDefinition').implement({
  description: 'What a form needs to offer one field of NamespaceConfigInput.',
  fields: (t) => ({
    name: t.exposeString('name'),
    label: t.exposeString('label'),
    help: t.exposeString('help'),
    group: t.exposeString('group'),
    kind: t.expose('kind', { type: SettingKind }),
    defaultValue: t.string({ resolve: (setting) => formatSetting(setting, setting.default) }),
    min: t.field({
      description: 'Where 0 turns the setting off, this is 0; the server names the full range when it refuses a value.',
      type: 'SafeInt',
      nullable: true,
      resolve: (setting) => ('min' in setting ? (setting.zeroTurnsOff ? 0 : setting.min) : null),
    }),
    max: t.field({ type: 'SafeInt', nullable: true, resolve: (setting) => ('max' in setting ? setting.max : null) }),
    unit: t.string({ nullable: true, resolve: (setting) => ('unit' in setting ? setting.unit : null) }),
    choices: t.field({
      type: [SettingChoice],
      nullable: true,
      resolve: (setting) => ('choices' in setting ? Object.entries(setting.choices) : null),
    }),
  }),
});

builder.queryField('settingDefinitions', (t) =>
  t.field({
    description: 'Each setting of a namespace, with its help, range and default.',
    type: [SettingDefinitionType],
    nullable: true,
    resolve: () => definitions,
  }),
);
