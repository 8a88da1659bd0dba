import { type ReactNode, useState } from 'react';
import { formatCount } from '../format/numbers';
import { formatClock, formatDate } from '../format/time';
import type { ApiKeyFragment } from '../generated/operations';
import { Code } from '../ui/code';
import { RevokeDialog } from './revoke-dialog';

// A table on a wide screen. On a narrow one each row folds into a card.
const ROW = 'grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-6 px-4 md:grid-cols-[minmax(0,1fr)_58%_5rem]';
const FACTS =
  'grid grid-cols-[4rem_minmax(0,1fr)] items-baseline gap-x-4 gap-y-1.5 md:grid-cols-[5rem_minmax(0,1fr)_7rem]';
const NAMESPACES_SHOWN_AT_FIRST = 4;

export function KeyList({ apiKeys }: { apiKeys: readonly ApiKeyFragment[] }): ReactNode {
  return (
    <div className="card overflow-hidden">
      <div
        aria-hidden="true"
        className={`${ROW} h-10 border-line border-b font-medium text-muted text-xs max-md:hidden`}
      >
        <span>Name</span>
        <div className={FACTS}>
          <span>Access</span>
          <span>Namespaces</span>
          <span>Created</span>
        </div>
      </div>
      <ul aria-label="API keys" className="divide-y divide-line">
        {apiKeys.map((apiKey) => (
          <Row key={apiKey.id} apiKey={apiKey} />
        ))}
      </ul>
    </div>
  );
}

function Row({ apiKey }: { apiKey: ApiKeyFragment }): ReactNode {
  const createdMs = Date.parse(apiKey.createdAt);
  return (
    <li className={`${ROW} skip-offscreen gap-y-1 py-3`}>
      <p className="wrap-anywhere font-semibold">{apiKey.name}</p>
      <dl className={`${FACTS} max-md:order-last max-md:col-span-2`}>
        <dt className="sr-only">Access</dt>
        <dd>
          <Code>{apiKey.access}</Code>
        </dd>
        <dt className="sr-only">Namespaces</dt>
        <dd className="wrap-anywhere">
          <Scope namespaces={apiKey.namespaces} />
        </dd>
        <dt className="text-muted max-md:text-xs md:sr-only">Created</dt>
        <dd className="text-muted max-md:text-xs">
          <time dateTime={apiKey.createdAt} title={formatClock(createdMs)}>
            {formatDate(createdMs)}
          </time>
        </dd>
      </dl>
      <div className="-mr-2 flex justify-end">
        <RevokeDialog apiKey={apiKey} />
      </div>
    </li>
  );
}

function Scope({ namespaces }: { namespaces: readonly string[] | null }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (!namespaces) return 'All namespaces';
  if (namespaces.length === 0) return <span className="text-muted">None: its namespaces were deleted</span>;
  const moreCount = namespaces.length - NAMESPACES_SHOWN_AT_FIRST;
  return (
    <>
      {(showsAll ? namespaces : namespaces.slice(0, NAMESPACES_SHOWN_AT_FIRST)).join(', ')}{' '}
      {moreCount > 0 && (
        <button
          type="button"
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
          className="cursor-pointer whitespace-nowrap rounded-sm font-medium text-accent hover:underline"
        >
          {showsAll ? 'show fewer' : `and ${formatCount(moreCount)} more`}
        </button>
      )}
    </>
  );
}
