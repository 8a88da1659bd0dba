import { KeyRound, Search } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, type SubmitEvent, useState } from 'react';
import type { NamespaceFragment } from '../generated/operations';
import { goTo } from '../namespaces/address';
import { useViewer } from '../session/viewer-gate';
import { Button } from '../ui/button';
import { TextInput } from '../ui/field';
import { EmptyState } from '../ui/placeholders';
import { KeyDetails } from './key-details';
import { KeyList } from './key-list';
import { AddKeyDialog } from './value-dialogs';

/** The key browser. The search and the chosen key are in the address. */
export function KeysView({ namespace }: { namespace: NamespaceFragment }): ReactNode {
  const { name } = namespace;
  const parameters = useSearchParams();
  const match = parameters.get('match') || undefined;
  const key = parameters.get('key') ?? undefined;
  const [typed, setTyped] = useState({ over: match, text: match ?? '' });
  // Back and Forward change the search under what was typed.
  const text = typed.over === match ? typed.text : (match ?? '');
  const [searchCount, setSearchCount] = useState(0);
  const { canWrite } = useViewer();

  function search(event: SubmitEvent): void {
    event.preventDefault();
    if (text === (match ?? '')) setSearchCount(searchCount + 1);
    else goTo(name, { view: 'keys', match: text || undefined, key });
  }

  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-2">
      <section aria-label="Key search" className="card flex min-w-0 flex-col overflow-hidden">
        <div className="flex flex-wrap gap-2 p-4">
          <form onSubmit={search} className="grid flex-1 basis-40 grid-cols-[minmax(0,1fr)_auto] gap-2">
            <TextInput
              type="search"
              aria-label="Text or pattern"
              placeholder="Text, or user:*"
              value={text}
              onChange={({ target }) => setTyped({ over: match, text: target.value })}
            />
            <Button type="submit">
              <Search />
              <span className="max-sm:sr-only">Search</span>
            </Button>
          </form>
          {canWrite && (
            <AddKeyDialog namespace={name} onAdded={(added) => goTo(name, { view: 'keys', match, key: added })} />
          )}
        </div>
        <KeyList
          key={`${searchCount} ${match}`}
          namespace={name}
          match={match}
          chosen={key}
          searchCount={searchCount}
        />
      </section>
      {key === undefined ? (
        <div className="max-lg:hidden">
          <EmptyState icon={KeyRound} title="No key chosen">
            Choose one to see its value. To ask why a key is missing, search for its whole name.
          </EmptyState>
        </div>
      ) : (
        <KeyDetails key={key} namespace={namespace} name={key} />
      )}
    </div>
  );
}
