import type { Config, Patch } from '../settings/patch';

/** The nearest that a backend has to each of these settings that it lacks. */
export function replacementsFor({
  policy,
  expiry,
  persistence,
}: Pick<Config, 'policy' | 'expiry' | 'persistence'>): Patch {
  return {
    ...(policy === 'ALLKEYS_ADAPTIVE' && { policy: 'ALLKEYS_LFU' }),
    ...(expiry !== 'SAMPLED' && { expiry: 'SAMPLED' }),
    ...(persistence !== 'NONE' && { persistence: 'NONE' }),
  };
}
