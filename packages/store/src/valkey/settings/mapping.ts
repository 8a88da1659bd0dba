import type { EvictionPolicyName } from '@ebbcache/engine';
import { type NamespaceSettings, SETTINGS } from '../../settings/definitions';

/** The settings that the backend itself obeys, with its names for them. */
export const PARAMETERS = {
  policy: 'maxmemory-policy',
  maxmemory: 'maxmemory',
  samples: 'maxmemory-samples',
  lfuLogFactor: 'lfu-log-factor',
  lfuDecayTime: 'lfu-decay-time',
  hz: 'hz',
  activeDefrag: 'activedefrag',
} as const;

export type MappedName = keyof typeof PARAMETERS;

export const MAPPED_NAMES = Object.keys(PARAMETERS) as MappedName[];

/** One node's values, as CONFIG GET gives them. */
export type NodeConfig = ReadonlyMap<string, string>;

/** What each node is to have. A replica has its primary's share of `maxmemory`, for the day that it takes over. */
export function parameterValue(settings: NamespaceSettings, name: MappedName, primaryCount: number): string {
  if (name === 'maxmemory') return String(Math.ceil(settings.maxmemory / primaryCount));
  if (name === 'policy') return settings.policy.toLowerCase().replace('_', '-');
  if (name === 'activeDefrag') return settings.activeDefrag ? 'yes' : 'no';
  return String(settings[name]);
}

/** The settings that come nearest to these primaries. Where they differ, it takes the value that evicts from none. */
export function settingsFrom(base: NamespaceSettings, primaries: readonly NodeConfig[]): NamespaceSettings {
  const [first] = primaries;
  const integer = (name: 'samples' | 'lfuLogFactor' | 'lfuDecayTime' | 'hz'): number => {
    const { min, max = Number.MAX_SAFE_INTEGER } = SETTINGS[name];
    return Math.min(max, Math.max(min, Number(first.get(PARAMETERS[name]) ?? base[name])));
  };
  const limits = primaries.map((config) => Number(config.get(PARAMETERS.maxmemory) ?? 0));
  const [policy, otherPolicy] = new Set(primaries.map((config) => policyFrom(config.get(PARAMETERS.policy) ?? '')));
  return {
    ...base,
    policy: otherPolicy ? 'NOEVICTION' : policy,
    maxmemory: limits.includes(0) ? 0 : Math.max(SETTINGS.maxmemory.min, Math.max(...limits) * limits.length),
    samples: integer('samples'),
    lfuLogFactor: integer('lfuLogFactor'),
    lfuDecayTime: integer('lfuDecayTime'),
    hz: integer('hz'),
    activeDefrag: first.get(PARAMETERS.activeDefrag) === 'yes',
  };
}

function policyFrom(text: string): EvictionPolicyName {
  const name = text.toUpperCase().replace('-', '_');
  if (Object.hasOwn(SETTINGS.policy.choices, name)) return name as EvictionPolicyName;
  // One that is newer than ebbcache still says which keys it may evict.
  if (name.startsWith('ALLKEYS_')) return 'ALLKEYS_LRU';
  return name.startsWith('VOLATILE_') ? 'VOLATILE_LRU' : 'NOEVICTION';
}
