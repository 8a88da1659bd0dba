import type { UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useId } from 'react';
import { Button } from './button';
import { Loading } from './placeholders';

interface PanelProps {
  title: string;
  /** Under the title. */
  note?: ReactNode;
  /** Opposite the title. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, note, aside, children }: PanelProps): ReactNode {
  const titleId = useId();
  return (
    <section aria-labelledby={titleId} className="card flex min-w-0 flex-col overflow-hidden">
      <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2 px-4 pt-4 pb-3">
        <div className="min-w-0 flex-1 basis-48">
          <h2 id={titleId} className="font-semibold text-base">
            {title}
          </h2>
          {note && <p className="text-[13px] text-muted">{note}</p>}
        </div>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** Stands in a panel in place of its content, and says why. */
export function PanelMessage({ action, children }: { action?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-1 flex-col items-center justify-center gap-3 px-6 pt-6 pb-8 text-center text-muted">
      <p className="wrap-anywhere max-w-md leading-6">{children}</p>
      {action}
    </div>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  what: string;
  children(data: Data): ReactNode;
}

/** A panel's content, or that it is loading or has failed. A failed refresh hides it: old figures would pass for new. */
export function Loaded<Data>({ query, what, children }: LoadedProps<Data>): ReactNode {
  if (query.isSuccess) return children(query.data);
  if (!query.isError) return <Loading what={what} className="mx-4 mb-4 h-24" />;
  return (
    <PanelMessage action={<Button onClick={() => query.refetch()}>Try again</Button>}>
      Could not load {what}. {query.error.message}
    </PanelMessage>
  );
}
