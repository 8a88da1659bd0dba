import type { ReactNode } from 'react';
import type { ReadingFragment } from '../generated/operations';
import { useViewer } from '../session/viewer-gate';
import { Code } from '../ui/code';
import { Notice } from '../ui/notice';

function isUnused({ keys, hits, misses, expiredKeys, evictedKeys, rejectedWrites }: ReadingFragment): boolean {
  return keys + hits + misses + expiredKeys + evictedKeys + rejectedWrites === 0;
}

/** Tells a newcomer why nothing moves. */
export function DemoHint({ readings }: { readings: readonly ReadingFragment[] }): ReactNode {
  // The demo creates namespaces, which not everyone may.
  const { canManageServer } = useViewer();
  if (!canManageServer || readings.length === 0 || !readings.every(isUnused)) return null;
  return (
    <Notice tone="info">
      No traffic yet. Send a request from GraphiQL, or run <Code>ebbcache demo</Code> to see a few sample namespaces
      under load.
    </Notice>
  );
}
