import { CacheError } from '@ebbcache/commands';
import type { NamespaceSettings, Store } from '@ebbcache/store';
import { COMMIT_UNCONFIRMED } from '../database/failure';
import { saved } from '../database/saved';
import { settingsChange } from '../history/changes';
import type { Namespace } from '../namespace';
import type { MoveHost } from './move-host';

const IN_DOUBT = new CacheError(
  'STORAGE_FAILED',
  'The database was lost as it recorded a move of this namespace. Its keys are served again once it tells where they are.',
);

/**
 * Changes the namespace's row, which is what moves it, and gives the function that makes this node follow. If it rejects,
 * the row is as it was, or else the namespace's traffic is left refused.
 */
export async function recordMove(
  namespace: Namespace,
  settings: NamespaceSettings,
  { backend, by }: { backend: string; by: string },
  host: MoveHost,
  keepsAsking: () => Promise<boolean>,
): Promise<(store: Store) => void> {
  const { database, runtime } = host;
  const { id, version } = namespace;
  const change = settingsChange(namespace, settings, by, runtime.nowMs());
  const place = { backend, nodeId: namespace.stints[0].scope };
  const isMoved = await saved(database.updateNamespaceSettings(id, version, settings, change, place)).catch(
    async (error: CacheError) => {
      if (!error.message.includes(COMMIT_UNCONFIRMED)) throw error;
      if (await wasRecorded(namespace, backend, host, keepsAsking)) return true;
      throw new CacheError('STORAGE_FAILED', 'The database was lost as it recorded the move.');
    },
  );
  if (!isMoved) throw new CacheError('STORAGE_FAILED', 'Another node changed the namespace meanwhile. Try again.');
  return (store) => {
    namespace.moveTo(place, store);
    namespace.noteSettings(settings, version + 1, change?.atMs);
  };
}

/** Neither place may answer until this is known, as other nodes may be serving the backend already. */
async function wasRecorded(
  { id, name, version, settings, traffic }: Namespace,
  backend: string,
  { database }: MoveHost,
  keepsAsking: () => Promise<boolean>,
): Promise<boolean> {
  do {
    try {
      // Raising the version makes sure that the commit has happened or never will.
      await database.updateNamespaceSettings(id, version, settings);
      const row = await database.findNamespace(name);
      traffic.gate.shutWhile(() => true);
      traffic.refusal = undefined;
      return row?.id === id && row.backend === backend;
    } catch {
      traffic.refusal = IN_DOUBT;
      traffic.gate.shutWhile(undefined);
    }
  } while (await keepsAsking());
  throw IN_DOUBT;
}
