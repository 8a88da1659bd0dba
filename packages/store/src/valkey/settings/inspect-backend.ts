import { DEFAULT_SETTINGS } from '../../settings/definitions';
import type { ValkeyHost } from '../host';
import { Deployment } from '../transport/deployment';
import type { BackendProfile } from './limits';
import { MAPPED_NAMES, PARAMETERS, settingsFrom } from './mapping';
import { limitsFrom, readConfig, writeConfig } from './node-config';

/** The settings under which a new namespace leaves the deployment as it is. Rejects with BACKEND_UNAVAILABLE. */
export async function inspectBackend(host: ValkeyHost): Promise<BackendProfile> {
  const deployment = new Deployment(host);
  try {
    await deployment.start();
    const primaries = deployment.wholeShards().map(({ primary }) => primary);
    const found = await Promise.all(primaries.map(readConfig));
    const [{ config, refusals }] = found;
    // Setting a parameter to its own value shows whether it may be set.
    const readable = MAPPED_NAMES.filter((name) => !refusals.has(name));
    const unwritable = await writeConfig(
      primaries[0],
      readable.map((name) => [name, config.get(PARAMETERS[name]) ?? '']),
    );
    return {
      settings: settingsFrom(
        { ...DEFAULT_SETTINGS, persistence: 'NONE' },
        found.map(({ config }) => config),
      ),
      settingLimits: limitsFrom([refusals, unwritable]),
    };
  } finally {
    deployment.close();
  }
}
