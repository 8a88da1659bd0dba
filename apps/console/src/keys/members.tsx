import type { ReactNode } from 'react';
import { prettyJson } from '../format/json';
import type { KeyContentFragment, KeyType } from '../generated/operations';

interface MembersProps {
  type: KeyType;
  members: NonNullable<KeyContentFragment['members']>;
  firstIndex: number;
}

const COLUMNS: Partial<Record<KeyType, string[]>> = {
  HASH: ['Field', 'Value'],
  LIST: ['Index', 'Item'],
  SET: ['Member'],
  ZSET: ['Score', 'Member'],
};

/** One page of a container. */
export function Members({ type, members, firstIndex }: MembersProps): ReactNode {
  const rows = members.map(({ name, value, score }, place) => {
    const index = firstIndex + place;
    if (value !== null) return { index, label: name, text: prettyJson(value) ?? value };
    return { index, label: type === 'LIST' ? index : score, text: prettyJson(name) ?? name };
  });
  return (
    <table className="data-table table-fixed">
      <thead>
        <tr>
          {COLUMNS[type]?.map((column) => (
            <th key={column} scope="col" className="not-last:w-1/3">
              {column}
            </th>
          ))}
        </tr>
      </thead>
      <tbody className="wrap-anywhere whitespace-pre-wrap align-top font-mono text-xs leading-5">
        {rows.map(({ index, label, text }) => (
          <tr key={index}>
            {label !== null && <td className="text-muted">{label}</td>}
            <td>{text}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
