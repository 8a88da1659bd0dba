import type { NamespaceSettings } from './definitions';

interface Preset {
  help: string;
  settings: Partial<NamespaceSettings>;
}

/** Starting points for a new namespace. */
export const PRESETS = {
  SESSIONS: {
    help: 'VOLATILE_TTL, with a default TTL of 30 minutes.',
    settings: { policy: 'VOLATILE_TTL', defaultTtl: 30 * 60 },
  },
  CATALOG: { help: 'ALLKEYS_LFU.', settings: { policy: 'ALLKEYS_LFU' } },
  CONFIGURATION: { help: 'NOEVICTION, with AOF.', settings: { policy: 'NOEVICTION', persistence: 'AOF' } },
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof PRESETS;
