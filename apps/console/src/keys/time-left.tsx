import type { ReactNode } from 'react';
import { formatDuration } from '../format/time';
import { useLive } from '../live/live-provider';

/** Counts down to a key's deadline, by the server's clock. */
export function TimeLeft({ until }: { until: string | null }): ReactNode {
  const { serverAheadMs } = useLive();
  if (until === null) return 'None';
  const leftMs = Date.parse(until) - Date.now() - serverAheadMs;
  return leftMs > 0 ? formatDuration(leftMs) : 'Passed';
}
