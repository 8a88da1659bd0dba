import type { ViewerFragment } from '../generated/operations';

/** Who is signed in, and so which controls to offer. It is the server that enforces access. */
export interface Viewer extends ViewerFragment {
  /** May write and delete keys in the namespaces that it sees. */
  canWrite: boolean;
  /** May also configure, flush and save them, and see their history, advice and surveys. */
  canTune: boolean;
  /** May also create and delete namespaces, and manage API keys. */
  canManageServer: boolean;
}

export function withPermissions(viewer: ViewerFragment): Viewer {
  const canTune = viewer.access === 'ADMIN';
  return {
    ...viewer,
    canWrite: viewer.access !== 'READ',
    canTune,
    canManageServer: canTune && viewer.namespaces === null,
  };
}
