import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS, SETTINGS } from '../../../packages/store/src/settings/definitions';
import { FIXED_LIMITS } from '../../../packages/store/src/valkey/settings/limits';
import { replacementsFor } from '../src/namespaces/move-settings';

test('a move replaces just the choices that no backend has, with ones that all have', () => {
  for (const setting of ['policy', 'expiry', 'persistence'] as const) {
    const lacking = FIXED_LIMITS.find((limit) => limit.setting === setting)?.choices;
    for (const choice of Object.keys(SETTINGS[setting].choices)) {
      const replacement = replacementsFor({ ...DEFAULT_SETTINGS, [setting]: choice })[setting];
      expect(replacement !== undefined, choice).toBe(lacking?.includes(choice));
      expect(lacking).not.toContain(replacement);
    }
  }
});
