import type { ReactNode } from 'react';
import type { Point } from '../live/history';
import type { Measure } from './plot-data';

const SPAN_MS = 60_000;
const WIDTH = 72;
const HEIGHT = 22;

interface SparklineProps {
  points: readonly Point[];
  measure: Measure;
  nowMs: number;
}

/** The last minute of one measure, as an ornament to the figure beside it. */
export function Sparkline({ points, measure, nowMs }: SparklineProps): ReactNode {
  const recent = points.filter((point) => point.atMs >= nowMs - SPAN_MS);
  const highest = Math.max(1, ...recent.map((point) => point[measure] ?? 0));
  const steps = recent.map((point, index) => {
    const x = WIDTH * (1 - (nowMs - point.atMs) / SPAN_MS);
    const y = HEIGHT * (1 - (point[measure] ?? 0) / highest);
    return `${index === 0 || point.afterGap ? 'M' : 'L'}${x.toFixed(1)} ${y.toFixed(1)}`;
  });
  return (
    <svg aria-hidden="true" width={WIDTH} height={HEIGHT} className="shrink-0 overflow-visible">
      <path d={`M0 ${HEIGHT}H${WIDTH}`} className="stroke-line" />
      <path d={steps.join('')} fill="none" strokeWidth="1.5" strokeLinejoin="round" className="stroke-accent" />
    </svg>
  );
}
