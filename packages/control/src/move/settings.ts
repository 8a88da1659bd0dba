import { CacheError } from '@ebbcache/commands';
import {
  applySettings,
  assertBackendSettings,
  type BackendProfile,
  formatSetting,
  type NamespaceSettings,
  SETTINGS,
  type SettingName,
  type SettingsPatch,
} from '@ebbcache/store';

/** They tune the process that holds the keys. */
const OF_THE_SERVER: readonly SettingName[] = ['hz', 'activeDefrag'];

/** The namespace's settings once it has moved. Throws rather than drop one that callers may rely on. */
export function settingsAfterMove(
  own: NamespaceSettings,
  patch: SettingsPatch,
  backend: BackendProfile,
): NamespaceSettings {
  const readOnly = backend.settingLimits.filter(({ choices }) => choices === null).map(({ setting }) => setting);
  const taken = [...OF_THE_SERVER, ...readOnly.filter((name) => name !== 'policy')];
  if (backend.settings.maxmemory > 0) taken.push('maxmemory');
  const keptByBackend = backend.settings.keptByBackend?.filter((name) =>
    [...taken, ...readOnly].some((each) => each === name),
  );
  const carried: NamespaceSettings = {
    ...own,
    ...(keptByBackend?.length ? { keptByBackend } : {}),
    // A backend's keys outlive a node's restart as it is.
    persistence: own.persistence === 'WARM_RESTART' ? 'NONE' : own.persistence,
    ...Object.fromEntries(taken.map((name) => [name, backend.settings[name]])),
  };
  const settings = applySettings(carried, patch);
  const lacking = backend.settingLimits.filter(({ setting, choices }) =>
    choices ? choices.includes(String(settings[setting])) : settings[setting] !== backend.settings[setting],
  );
  if (lacking.length > 0) {
    const show = (name: SettingName, from: NamespaceSettings) => `${name} ${formatSetting(SETTINGS[name], from[name])}`;
    const reasons = lacking.map(
      ({ setting, reason }) => `The backend cannot have ${show(setting, settings)}. ${reason}`,
    );
    const others = lacking.map(({ setting }) => show(setting, backend.settings)).join(', ');
    const message = `${reasons.join(' ')} Give the move another, such as ${others}.`;
    throw new CacheError('UNSUPPORTED', message, { setting: lacking[0].setting });
  }
  assertBackendSettings(settings, backend);
  return settings;
}

/** The backend stays as it is, but for more room. Keys arrive with their own deadlines, and were within their limits. */
export function settingsDuringMove(after: NamespaceSettings, { settings }: BackendProfile): NamespaceSettings {
  const isRaised = settings.maxmemory > 0 && (after.maxmemory === 0 || after.maxmemory > settings.maxmemory);
  return {
    ...applySettings(settings, isRaised ? { maxmemory: after.maxmemory } : {}),
    defaultTtl: 0,
    ttlJitter: 0,
    maxEntrySize: Number.MAX_SAFE_INTEGER,
    whatIf: false,
  };
}
