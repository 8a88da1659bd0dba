import type { ReactNode } from 'react';
import { useServer } from '../api/queries';
import { Field, Select } from '../ui/field';

interface BackendFieldProps {
  chosen: string | undefined;
  onChange(backend: string | undefined): void;
}

/** Shown only where the server's settings name a backend. */
export function BackendField({ chosen, onChange }: BackendFieldProps): ReactNode {
  const backends = useServer().data?.backends ?? [];
  if (backends.length === 0) return null;
  const help = chosen
    ? 'The namespace starts with the keys, the limit and the policy that this deployment has now.'
    : 'Where the keys live: in this server, or on a Valkey or Redis deployment.';
  return (
    <Field label="Backend" help={help}>
      {(control) => (
        <Select {...control} value={chosen ?? ''} onChange={({ target }) => onChange(target.value || undefined)}>
          <option value="">Embedded</option>
          <BackendOptions />
        </Select>
      )}
    </Field>
  );
}

export function BackendOptions(): ReactNode {
  return useServer().data?.backends.map(({ name, namespace }) => (
    <option key={name} value={name} disabled={namespace !== null}>
      {namespace === null ? name : `${name} (serves ${namespace})`}
    </option>
  ));
}
