import type { ReactNode } from 'react';
import { formatBytes } from '../format/bytes';
import { figure } from '../format/numbers';
import type { KeyInfoFragment } from '../generated/operations';
import { TimeLeft } from '../keys/time-left';
import { KeyLink } from '../namespaces/place-link';
import { PanelMessage } from '../ui/panel';

const SHOWN = 10;
const MEASURES = {
  bytes: { heading: 'Size', format: formatBytes },
  frequency: { heading: 'Frequency', format: String },
};

interface TopKeysProps {
  namespace: string;
  keys: readonly KeyInfoFragment[];
  by: keyof typeof MEASURES;
  whyNone?: string;
}

export function TopKeys({ namespace, keys, by, whyNone = 'There are no keys.' }: TopKeysProps): ReactNode {
  if (keys.length === 0) return <PanelMessage>{whyNone}</PanelMessage>;
  const { heading, format } = MEASURES[by];
  return (
    <table className="data-table table-fixed">
      <thead>
        <tr>
          <th scope="col">Key</th>
          <th scope="col" className="w-24 text-right">
            TTL
          </th>
          <th scope="col" className="w-22 text-right">
            {heading}
          </th>
        </tr>
      </thead>
      <tbody className="whitespace-nowrap">
        {keys.slice(0, SHOWN).map((info) => (
          <tr key={info.key}>
            <td>
              <KeyLink namespace={namespace} name={info.key} />
            </td>
            <td className="text-right text-muted">
              <TimeLeft until={info.expiresAt} />
            </td>
            <td className="text-right font-medium">{figure(info[by], format)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
