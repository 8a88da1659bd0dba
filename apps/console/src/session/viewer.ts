import type { ViewerFragment } from '../generated/operations';

/** Who is signed in, and so which controls to offer. It is the server that enforces access. */
export interface Viewer extends ViewerFragment {
  /** May configure, flush and save the namespaces that it sees. */
  canTune: boolean;
  /** May also create and delete namespaces, and manage API keys. */
  canManageServer: boolean;
}

export function withPermissions(viewer: ViewerFragment): Viewer {
  const canTune = viewer.access === 'ADMIN';
  return { ...viewer, canTune, canManageServer: canTune && viewer.namespaces === null };
}
