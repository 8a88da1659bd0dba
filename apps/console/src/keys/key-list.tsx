import type { ReactNode } from 'react';
import { formatBytes } from '../format/bytes';
import { counted } from '../format/numbers';
import { PlaceLink } from '../namespaces/place-link';
import { Button } from '../ui/button';
import { PanelMessage } from '../ui/panel';
import { Loading } from '../ui/placeholders';
import { TimeLeft } from './time-left';
import { hasWildcard, type KeySearch, MAX_KEYS_LISTED, useKeySearch } from './use-key-search';

interface KeyListProps {
  namespace: string;
  match: string | undefined;
  chosen: string | undefined;
  /** A higher one starts the same search again. */
  searchCount: number;
}

function progressOf({ keys, isSearching, isComplete }: KeySearch): string {
  const found = counted(keys.length, 'key');
  if (isSearching) return `Searching… ${found} so far`;
  if (isComplete) return found;
  return keys.length < MAX_KEYS_LISTED ? `${found} so far` : `The first ${found}. Narrow the search for the rest.`;
}

export function KeyList({ namespace, match, chosen, searchCount }: KeyListProps): ReactNode {
  const search = useKeySearch(namespace, match ?? '', searchCount);
  const { keys, error, isSearching, isComplete } = search;
  const mayNameMissingKey =
    match &&
    (isComplete || keys.length === 0) &&
    !keys.some(({ key }) => key === match) &&
    (!hasWildcard(match) || keys.length === 0);
  return (
    <>
      {keys.length > 0 && (
        <div className="relative max-h-[max(20rem,100dvh-23rem)] overflow-y-auto border-line border-t">
          <table aria-label="Keys" className="data-table table-fixed">
            <thead className="sticky top-0 z-1 bg-surface">
              <tr>
                <th scope="col">Key</th>
                <th scope="col" className="w-18 max-sm:hidden">
                  Type
                </th>
                <th scope="col" className="w-19 text-right">
                  Size
                </th>
                <th scope="col" className="w-27 text-right">
                  TTL
                </th>
              </tr>
            </thead>
            <tbody>
              {keys.map(({ key, type, bytes, expiresAt }) => (
                <tr
                  key={key}
                  className="relative whitespace-nowrap text-muted hover:bg-subtle/60 has-aria-[current]:bg-accent/8"
                >
                  <td>
                    <PlaceLink
                      namespace={namespace}
                      place={{ view: 'keys', match, key }}
                      title={key}
                      aria-current={key === chosen || undefined}
                      className="block min-h-5 scroll-mt-12 truncate rounded-sm font-mono text-ink text-xs leading-5 after:absolute after:inset-0 aria-[current]:font-semibold"
                    >
                      {key}
                    </PlaceLink>
                  </td>
                  <td className="text-xs max-sm:hidden">{type}</td>
                  <td className="text-right">{formatBytes(bytes)}</td>
                  <td className="text-right">
                    <TimeLeft until={expiresAt} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {error && <PanelMessage>Could not search the keys. {error.message}</PanelMessage>}
      {keys.length === 0 && isSearching && <Loading what="the keys" className="mx-4 mb-4 h-40" />}
      {keys.length === 0 && isComplete && !error && (
        <PanelMessage>{match ? 'No key matches.' : 'This namespace has no keys.'}</PanelMessage>
      )}
      <div className="flex min-h-13 flex-wrap items-center gap-x-4 border-line border-t px-4 py-2 text-[13px]">
        <output className="mr-auto text-muted">{progressOf(search)}</output>
        {mayNameMissingKey && (
          <PlaceLink
            namespace={namespace}
            place={{ view: 'keys', match, key: match }}
            className="max-w-full truncate rounded-sm font-medium text-accent hover:underline"
          >
            Why is “{match}” missing?
          </PlaceLink>
        )}
        {!isComplete && !error && keys.length < MAX_KEYS_LISTED && (
          <Button onClick={isSearching ? search.stop : search.findMore}>{isSearching ? 'Stop' : 'Find more'}</Button>
        )}
      </div>
    </>
  );
}
