import { WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../live/live-provider';
import type { ConnectionStatus } from '../live/live-state';

const LOOKS: Record<ConnectionStatus, { text: string; dot: string }> = {
  connecting: { text: 'Connecting', dot: 'bg-muted' },
  live: { text: 'Live', dot: 'bg-success' },
  offline: { text: 'Offline', dot: 'bg-warning' },
};

export function ConnectionBadge(): ReactNode {
  const { text, dot } = LOOKS[useLive().status];
  return (
    <span
      role="status"
      aria-label="Connection"
      className="flex h-6 items-center gap-1.5 rounded-full border border-line px-2.5 font-medium text-muted text-xs"
    >
      <span className={`size-1.5 rounded-full ${dot}`} />
      {text}
    </span>
  );
}

export function OfflineBanner(): ReactNode {
  if (useLive().status !== 'offline') return null;
  return (
    <p role="alert" className="border-warning/25 border-t bg-warning/10 px-4 py-2 text-center text-[13px]">
      <WifiOff className="mr-2 inline size-4 align-[-3px] text-warning" />
      The server is not answering. Reconnecting…
    </p>
  );
}
