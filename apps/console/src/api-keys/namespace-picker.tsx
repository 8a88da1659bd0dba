import { type ReactNode, useState } from 'react';
import { useNamespaces } from '../api/queries';
import { formatCount } from '../format/numbers';
import { TextInput } from '../ui/field';
import { Notice } from '../ui/notice';
import { Loading } from '../ui/placeholders';

/** A longer list gets a filter. */
const SHORT_LIST_LENGTH = 8;

interface NamespacePickerProps {
  chosen: readonly string[];
  onChange(chosen: string[]): void;
}

export function NamespacePicker({ chosen, onChange }: NamespacePickerProps): ReactNode {
  const { data, error } = useNamespaces();
  const [filter, setFilter] = useState('');
  if (!data)
    return error ? <Notice tone="danger">{error.message}</Notice> : <Loading what="the namespaces" className="h-20" />;

  // One that was deleted after it was chosen stays listed, so that it can be unticked.
  const names = [...new Set([...data.map(({ name }) => name), ...chosen])];
  const isLong = names.length > SHORT_LIST_LENGTH;
  const shown = isLong ? names.filter((name) => name.includes(filter.trim().toLowerCase())) : names;
  return (
    <>
      {isLong && (
        <TextInput
          aria-label="Filter namespaces"
          placeholder="Filter"
          unit={`${formatCount(chosen.length)} chosen`}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          // Enter would create the key.
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
        />
      )}
      <div className="max-h-46 overflow-y-auto rounded-lg border border-line-strong p-1">
        {shown.map((name) => (
          <label key={name} className="flex cursor-pointer gap-2.5 rounded-md px-2 py-1.5 hover:bg-subtle">
            <input
              type="checkbox"
              checked={chosen.includes(name)}
              onChange={({ target }) =>
                onChange(target.checked ? [...chosen, name] : chosen.filter((other) => other !== name))
              }
              className="mt-0.5 size-4 shrink-0 accent-accent"
            />
            <span className="wrap-anywhere">{name}</span>
          </label>
        ))}
        {shown.length === 0 && <p className="px-2 py-1.5 text-muted">No namespaces{isLong && ' match'}.</p>}
      </div>
    </>
  );
}
