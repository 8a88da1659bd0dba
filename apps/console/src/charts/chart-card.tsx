import { type ReactNode, useId, useState } from 'react';
import { figure } from '../format/numbers';
import { formatClock } from '../format/time';
import type { Point } from '../live/history';
import type { ConnectionStatus } from '../live/live-state';
import type { ChartSpec, SeriesSpec } from './chart-spec';
import { Plot } from './plot';

interface ChartCardProps {
  spec: ChartSpec;
  points: readonly Point[];
  nowMs: number;
  status: ConnectionStatus;
}

function summarise({ title, axis, series: [main] }: ChartSpec, points: readonly Point[]): string {
  const values = points.map((point) => point[main.measure]).filter((value) => value !== null);
  if (values.length === 0) return `${title}: nothing to show yet`;
  return `${title}: between ${axis.formatValue(Math.min(...values))} and ${axis.formatValue(Math.max(...values))}`;
}

function Swatch({ series }: { series: SeriesSpec }): ReactNode {
  return (
    <span
      className={`w-3.5 border-t-2 ${series.look === 'dashed' ? 'border-dashed' : ''}`}
      style={{ borderColor: `var(${series.color})` }}
    />
  );
}

/** A chart under its figures: those at the pointer, or else the current ones. */
export function ChartCard({ spec, points, nowMs, status }: ChartCardProps): ReactNode {
  const titleId = useId();
  const [hoveredMs, setHoveredMs] = useState<number>();
  const current = status === 'live' ? points.at(-1) : undefined;
  const shown = hoveredMs === undefined ? current : points.find((point) => point.atMs === hoveredMs);
  const [main, ...others] = spec.series;
  const valueFor = (series: SeriesSpec): string => figure(shown?.[series.measure], spec.axis.formatValue);

  return (
    <section aria-labelledby={titleId} className="card min-w-0 pt-4 pb-2">
      <div className="flex items-center justify-between gap-2 px-4">
        <h2 id={titleId} className="flex items-center gap-2 font-medium">
          <span className="size-2 rounded-full" style={{ background: `var(${main.color})` }} />
          {spec.title}
        </h2>
        {others.map((series) => (
          <p key={series.measure} className="flex items-center gap-1.5 text-muted text-xs tabular-nums">
            <Swatch series={series} />
            {series.label} {valueFor(series)}
          </p>
        ))}
      </div>
      <div className="mt-1 flex items-baseline justify-between gap-2 whitespace-nowrap px-4 text-muted text-xs">
        <p className="truncate">
          <span className="mr-1 font-semibold text-2xl text-ink tabular-nums tracking-tight">{valueFor(main)}</span>{' '}
          {main.label}
        </p>
        {hoveredMs !== undefined && <span className="tabular-nums">{formatClock(hoveredMs)}</span>}
      </div>
      <div className="relative mt-2 h-44 lg:h-48">
        {points.length > 0 ? (
          <Plot spec={spec} points={points} nowMs={nowMs} summary={summarise(spec, points)} onHover={setHoveredMs} />
        ) : (
          <p className="grid h-full place-items-center text-muted">Waiting for the first reading…</p>
        )}
      </div>
    </section>
  );
}
