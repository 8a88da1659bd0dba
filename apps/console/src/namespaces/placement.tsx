import type { ReactNode } from 'react';
import type { NamespaceState } from '../generated/operations';
import { Badge } from '../ui/badge';

/** A namespace's backend and state. One that is embedded and ready needs no word. */
export function Placement({ backend, state }: { backend: string | null; state: NamespaceState }): ReactNode {
  return (
    <>
      {backend && <Badge>Backend: {backend}</Badge>}
      {state === 'DEGRADED' && <Badge tone="warning">Degraded</Badge>}
      {state === 'UNAVAILABLE' && <Badge tone="danger">Unavailable</Badge>}
      {state === 'READY' && backend && <Badge tone="success">Ready</Badge>}
    </>
  );
}
