import { FINE_HIT_RATE } from '@ebbcache/insight/thresholds';
import type { ReactNode } from 'react';
import { formatBytes } from '../format/bytes';
import { formatPercent } from '../format/numbers';
import type { CurvesProps } from './curves';

export function WhatIfTable({ curves, sizes, current, onPropose }: CurvesProps): ReactNode {
  return (
    <div className="relative overflow-x-auto border-line border-t">
      <table
        aria-label="Predicted hit rates"
        className="data-table max-sm:text-[11px] max-sm:**:text-[11px] max-sm:[&_:is(th,td):not(:first-child)]:px-0 max-sm:[&_th]:pr-0"
      >
        <thead>
          <tr>
            <th scope="col">Policy</th>
            {sizes.map((bytes) => (
              <th key={bytes} scope="col" className="text-center">
                {formatBytes(bytes)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {curves.map(({ policy, color, points }) => (
            <tr key={policy}>
              <th scope="row" className="whitespace-nowrap font-medium">
                <span className="mr-1.5 inline-block size-2 rounded-full" style={{ background: color }} />
                <span className="max-sm:sr-only">{policy.replace(/[A-Z]+$/, '')}</span>
                {policy.replace(/^[A-Z]+_/, '')}
              </th>
              {points.map((point) => (
                <td key={point.maxmemory} className="py-1 text-center">
                  <button
                    type="button"
                    aria-label={`${policy} with ${formatBytes(point.maxmemory)}: ${formatPercent(point.hitRate)}`}
                    aria-current={point === current || undefined}
                    aria-disabled={point === current || undefined}
                    onClick={() => point !== current && onPropose(point)}
                    className={`h-8 w-full max-w-20 cursor-pointer rounded-md px-1 not-aria-[current]:hover:bg-subtle aria-[current]:cursor-default aria-[current]:bg-ink aria-[current]:text-page ${point.hitRate >= FINE_HIT_RATE ? 'font-semibold text-accent' : ''}`}
                  >
                    {formatPercent(point.hitRate)}
                  </button>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
