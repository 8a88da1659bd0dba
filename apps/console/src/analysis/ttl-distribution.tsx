import type { ReactNode } from 'react';
import { formatBytes } from '../format/bytes';
import { formatCount } from '../format/numbers';
import { formatDuration } from '../format/time';
import type { SurveyFragment } from '../generated/operations';
import { PanelMessage } from '../ui/panel';

type Bucket = NonNullable<SurveyFragment['ttlDistribution']>[number];

/** The last bucket of keys with an expiry has no end worth naming. */
function labelOf({ upToSeconds }: Bucket, next: Bucket | undefined): string {
  if (upToSeconds === null) return 'No expiry';
  return next?.upToSeconds === null ? 'Longer' : `Up to ${formatDuration(upToSeconds * 1000)}`;
}

export function TtlDistribution({ buckets }: { buckets: readonly Bucket[] }): ReactNode {
  const mostKeys = Math.max(0, ...buckets.map(({ keys }) => keys));
  if (mostKeys === 0) return <PanelMessage>There are no keys.</PanelMessage>;
  return (
    <table className="data-table mb-2 table-fixed whitespace-nowrap">
      <thead>
        <tr>
          <th scope="col" className="w-27">
            Time left
          </th>
          <td />
          <th scope="col" className="w-17 text-right">
            Keys
          </th>
          <th scope="col" className="w-21 text-right">
            Memory
          </th>
        </tr>
      </thead>
      <tbody>
        {buckets.map((bucket, index) => (
          <tr key={bucket.upToSeconds} className={`border-0 *:py-0.5 ${bucket.keys === 0 ? 'text-muted' : ''}`}>
            <th scope="row" className="font-normal">
              {labelOf(bucket, buckets[index + 1])}
            </th>
            <td>
              {bucket.keys > 0 && (
                <div
                  className={`h-2.5 min-w-0.5 rounded-xs ${bucket.upToSeconds === null ? 'bg-(--chart-guide)' : 'bg-(--chart-expired)'}`}
                  style={{ width: `${(100 * bucket.keys) / mostKeys}%` }}
                />
              )}
            </td>
            <td className="text-right">{formatCount(bucket.keys)}</td>
            <td className="text-right text-muted">{formatBytes(bucket.bytes)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
