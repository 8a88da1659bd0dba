import { type NamespaceSettings, SETTING_NAMES, type SettingsPatch } from '@ebbcache/store';
import { type ApiClient, CREATE_NAMESPACE } from '../client/api-client';

const READ = `query ($name: String!) { namespace(name: $name) { config { ${SETTING_NAMES.join(' ')} } } }`;
const CONFIGURE =
  'mutation ($name: String!, $config: NamespaceConfigInput!) { configureNamespace(name: $name, config: $config) { name } }';
/** The answer waits for evictions down to a lower limit, and for the file of a new persistence mode. */
const APPLY_TIMEOUT_MS = 10 * 60 * 1000;

/** Undefined if there is no such namespace. */
export async function readNamespaceSettings(api: ApiClient, name: string): Promise<NamespaceSettings | undefined> {
  type Data = { namespace: { config: NamespaceSettings } | null };
  const { namespace } = await api.send<Data>(READ, { name }, { expected: ['NAMESPACE_NOT_FOUND'] });
  return namespace?.config;
}

/** One mutation, so all settings apply or none does. */
export async function applyToNamespace(
  api: ApiClient,
  name: string,
  config: SettingsPatch,
  isNew: boolean,
): Promise<void> {
  await api.send(isNew ? CREATE_NAMESPACE : CONFIGURE, { name, config }, { timeoutMs: APPLY_TIMEOUT_MS });
}
