import type { NamespaceFragment } from '../generated/operations';
import type { Viewer } from '../session/viewer';
import type { Patch } from './patch';

export type SettingLimit = NamespaceFragment['status']['settingLimits'][number];

export function whyNotAllowed(limits: readonly SettingLimit[], setting: string, value: unknown): string | undefined {
  return limits.find((limit) => limit.setting === setting && (limit.choices?.includes(String(value)) ?? true))?.reason;
}

/** Why the server would refuse these settings from this viewer, where that is known beforehand. */
export function whyRefused({ config, status }: NamespaceFragment, patch: Patch, viewer: Viewer): string | undefined {
  const orUnlimited = (bytes: number): number => bytes || Number.POSITIVE_INFINITY;
  const isRaise = orUnlimited(patch.maxmemory ?? config.maxmemory) > orUnlimited(config.maxmemory);
  if (isRaise && !viewer.canManageServer) return 'Raising the memory limit takes ADMIN access to all namespaces.';
  return Object.entries(patch)
    .map(([setting, value]) => whyNotAllowed(status.settingLimits, setting, value))
    .find((reason) => reason !== undefined);
}
