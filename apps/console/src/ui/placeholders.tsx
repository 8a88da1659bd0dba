import { CloudOff, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="card flex flex-col items-center px-6 py-16 text-center">
      <span className="grid size-11 place-items-center rounded-xl border border-line bg-subtle text-muted">
        <Icon className="size-5" />
      </span>
      <h2 className="mt-4 font-semibold text-base">{title}</h2>
      <p className="wrap-anywhere mt-1 max-w-md text-muted leading-6">{children}</p>
      {action && <div className="mt-5">{action}</div>}
    </div>
  );
}

interface LoadFailedProps {
  what: string;
  error: Error;
  onRetry(): void;
}

export function LoadFailed({ what, error, onRetry }: LoadFailedProps): ReactNode {
  return (
    <EmptyState icon={CloudOff} title={`Could not load ${what}`} action={<Button onClick={onRetry}>Try again</Button>}>
      {error.message}
    </EmptyState>
  );
}

/** Holds the place of something that is on its way. `className` gives its size. */
export function Loading({ what, className }: { what: string; className: string }): ReactNode {
  return (
    <div role="status" className={`rounded-xl bg-line/60 motion-safe:animate-pulse ${className}`}>
      <span className="sr-only">Loading {what}</span>
    </div>
  );
}
