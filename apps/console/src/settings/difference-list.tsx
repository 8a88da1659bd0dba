import type { ReactNode } from 'react';
import { useSettingDefinitions } from '../api/queries';
import { differences, type Patch } from './patch';

export function DifferenceList({ before, after }: { before: Patch; after: Patch }): ReactNode {
  const definitions = useSettingDefinitions().data ?? [];
  return (
    <div className="flex flex-col gap-0.5">
      {differences(definitions, before, after).map(({ label, from, to }) => (
        <p key={label}>
          <span className="font-medium">{label}</span> <span className="text-muted">{from} →</span> {to}
        </p>
      ))}
    </div>
  );
}
