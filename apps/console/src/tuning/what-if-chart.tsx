import { FINE_HIT_RATE } from '@ebbcache/insight/thresholds';
import type { ReactNode } from 'react';
import { formatBytes } from '../format/bytes';
import { formatPercent } from '../format/numbers';
import type { CurvesProps } from './curves';

/** For the pointer. The table under it has the same points, for the keyboard and screen readers. */
export function WhatIfChart({ curves, sizes, current, onPropose }: CurvesProps): ReactNode {
  const points = curves.flatMap((curve) => curve.points);
  const lowestTenth = Math.min(8, Math.floor(10 * Math.min(...points.map(({ hitRate }) => hitRate))));
  const stepTenths = lowestTenth < 4 ? 2 : 1;
  const bottomTenth = lowestTenth - (lowestTenth % stepTenths);
  const ticks = Array.from(
    { length: (10 - bottomTenth) / stepTenths + 1 },
    (_, index) => (bottomTenth + index * stepTenths) / 10,
  );
  // Each size is twice the last, so even spacing is a logarithmic scale.
  const x = (bytes: number): number => (100 * sizes.indexOf(bytes)) / Math.max(1, sizes.length - 1);
  const y = (hitRate: number): number => (100 * (1 - hitRate)) / (1 - bottomTenth / 10);
  return (
    <div aria-hidden="true" className="relative mt-4 mr-8 mb-10 ml-16 h-56 text-[11px] text-muted tabular-nums">
      {ticks.map((tick) => (
        <div key={tick} className="absolute inset-x-0 border-line border-t" style={{ top: `${y(tick)}%` }}>
          <span className="absolute right-full mr-4 -translate-y-1/2">{formatPercent(tick)}</span>
        </div>
      ))}
      <div className="absolute inset-x-0 border-muted border-t border-dashed" style={{ top: `${y(FINE_HIT_RATE)}%` }} />
      {sizes.map((bytes) => (
        <span
          key={bytes}
          className="absolute top-full mt-3 -translate-x-1/2 whitespace-nowrap"
          style={{ left: `${x(bytes)}%` }}
        >
          {formatBytes(bytes)}
        </span>
      ))}
      <svg
        aria-hidden="true"
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        className="absolute size-full overflow-visible"
      >
        {curves.map(({ policy, color, points }) => (
          <polyline
            key={policy}
            points={points.map(({ maxmemory, hitRate }) => `${x(maxmemory)},${y(hitRate)}`).join(' ')}
            fill="none"
            stroke={color}
            strokeWidth={policy === current?.policy ? 2.5 : 1.5}
            vectorEffect="non-scaling-stroke"
          />
        ))}
      </svg>
      {curves.flatMap(({ policy, color, points }) =>
        points.map((point) => (
          <button
            key={`${policy} ${point.maxmemory}`}
            type="button"
            tabIndex={-1}
            disabled={point === current}
            title={`${policy} with ${formatBytes(point.maxmemory)}: ${formatPercent(point.hitRate)}`}
            onClick={() => onPropose(point)}
            className={`-translate-1/2 absolute size-3.5 rounded-full border-2 border-surface transition-transform enabled:cursor-pointer enabled:hover:scale-150 disabled:ring-2 disabled:ring-ink ${policy === current?.policy ? 'z-1' : ''}`}
            style={{ left: `${x(point.maxmemory)}%`, top: `${y(point.hitRate)}%`, background: color }}
          />
        )),
      )}
      {current && (
        <span
          className="pointer-events-none absolute z-1 mt-3 -translate-x-1/2 rounded bg-ink px-1.5 py-0.5 font-medium text-page"
          style={{ left: `${x(current.maxmemory)}%`, top: `${y(current.hitRate)}%` }}
        >
          Now
        </span>
      )}
    </div>
  );
}
