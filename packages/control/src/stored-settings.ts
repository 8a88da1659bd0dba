import { applySettings, DEFAULT_SETTINGS, type NamespaceSettings, type StoreIdentity } from '@ebbcache/store';
import type { Database, NamespaceRow } from './database';
import { fetched } from './database/saved';

/** A setting that is newer than the row takes its default. */
export const settingsOf = (row: NamespaceRow): NamespaceSettings => applySettings(DEFAULT_SETTINGS, row.settings);

/** Null once the namespace is deleted. */
export async function readStoredSettings(
  database: Database,
  { id, name }: StoreIdentity,
): Promise<NamespaceSettings | null> {
  const row = await fetched(database.findNamespace(name));
  return row?.id === id ? settingsOf(row) : null;
}
