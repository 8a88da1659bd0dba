import { badInput, CacheError } from '@ebbcache/commands';
import { formatByteSize, parseByteSize } from './byte-size';
import {
  type ChoiceSetting,
  type NamespaceSettings,
  type NumberSetting,
  SETTING_NAMES,
  SETTINGS,
  type SettingDefinition,
  type SettingName,
} from './definitions';

/** Settings as a caller gives them. Null means omitted. */
export type SettingsPatch = { readonly [Name in SettingName]?: unknown } & Pick<NamespaceSettings, 'keptByBackend'>;

/** The settings with the patch applied, or an error that names the first bad one. */
export function applySettings(settings: NamespaceSettings, patch: SettingsPatch): NamespaceSettings {
  const given = SETTING_NAMES.filter((name) => patch[name] != null);
  const { keptByBackend = [], ...values } = settings;
  const changed = { ...values, ...Object.fromEntries(given.map((name) => [name, readSetting(name, patch[name])])) };
  // Only stored settings, which come as a patch to the defaults, bring a list of their own.
  const kept = patch.keptByBackend ?? keptByBackend.filter((name) => !given.some((each) => each === name));
  return kept.length > 0 ? { ...changed, keptByBackend: kept } : changed;
}

/** A value as a person would type it. */
export function formatSetting(definition: SettingDefinition, value: NamespaceSettings[SettingName] | string): string {
  return definition.kind === 'BYTES' ? formatByteSize(Number(value)) : String(value);
}

export function describeRange(definition: NumberSetting): string {
  const { min, max, zeroTurnsOff } = definition;
  const upTo = max === undefined ? 'or more' : `to ${formatSetting(definition, max)}`;
  return `${zeroTurnsOff ? '0, or ' : ''}${formatSetting(definition, min)} ${upTo}`;
}

function readSetting(name: SettingName, value: unknown): string | number | boolean {
  const definition: SettingDefinition = SETTINGS[name];
  try {
    if (definition.kind === 'BOOLEAN') return readBoolean(value);
    return definition.kind === 'CHOICE' ? readChoice(definition, value) : readNumber(definition, value);
  } catch (error) {
    if (!(error instanceof CacheError)) throw error;
    throw new CacheError(error.code, `${name}: ${error.message}`, { setting: name });
  }
}

function readBoolean(value: unknown): boolean {
  if (typeof value === 'boolean') return value;
  throw badInput(`${JSON.stringify(value)} is not true or false.`);
}

/** Also takes Redis's spelling, such as allkeys-lru. */
function readChoice({ choices }: ChoiceSetting, value: unknown): string {
  const choice = String(value).trim().toUpperCase().replaceAll('-', '_');
  if (Object.hasOwn(choices, choice)) return choice;
  throw badInput(`${JSON.stringify(value)} is not one of ${Object.keys(choices).join(', ')}.`);
}

function readNumber(definition: NumberSetting, value: unknown): number {
  const number = definition.kind === 'BYTES' ? parseByteSize(String(value)) : value;
  if (typeof number !== 'number' || !Number.isInteger(number)) {
    throw badInput(`${JSON.stringify(value)} is not a whole number.`);
  }
  const isInRange = number >= definition.min && number <= (definition.max ?? Number.MAX_SAFE_INTEGER);
  if (isInRange || (number === 0 && definition.zeroTurnsOff)) return number;
  throw badInput(`${formatSetting(definition, number)} is out of range: it must be ${describeRange(definition)}.`);
}
