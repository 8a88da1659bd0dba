import { DEFAULT_SETTINGS } from '../../settings/definitions';
import { unavailable } from '../errors';
import type { ValkeyHost } from '../host';
import { findLacks } from '../requirements/find-lacks';
import { Deployment } from '../transport/deployment';
import type { BackendProfile } from './limits';
import { MAPPED_NAMES, PARAMETERS, parameterValue, settingsFrom } from './mapping';
import { findUnwritable, limitsFrom, readConfig } from './node-config';

/** The settings under which a new namespace leaves the deployment as it is. Rejects with BACKEND_UNAVAILABLE. */
export async function inspectBackend(host: ValkeyHost): Promise<BackendProfile> {
  const deployment = new Deployment(host);
  try {
    await deployment.connect();
    const primaries = deployment.wholeShards().map(({ primary }) => primary);
    const lacks = (await Promise.all(primaries.map(findLacks))).flat();
    const fatal = lacks.find(({ level }) => level === 'ESSENTIAL');
    if (fatal) throw unavailable(host.name, `it ${fatal.text}`);
    const others = deployment.nodes.filter((node) => node.connection && !primaries.includes(node));
    const found = await Promise.all([...primaries, ...others].map(readConfig));
    const configs = found.map(({ config }) => config);
    const settings = settingsFrom({ ...DEFAULT_SETTINGS, persistence: 'NONE' }, configs.slice(0, primaries.length));
    const keptByBackend = MAPPED_NAMES.filter((name) => {
      const value = parameterValue(settings, name, primaries.length);
      return configs.some((config) => (config.get(PARAMETERS[name]) ?? value) !== value);
    });
    const [{ refusals }] = found;
    return {
      settings: keptByBackend.length > 0 ? { ...settings, keptByBackend } : settings,
      settingLimits: limitsFrom([refusals, await findUnwritable(primaries[0], refusals)]),
    };
  } finally {
    deployment.close();
  }
}
