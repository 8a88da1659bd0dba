import type { ReactNode } from 'react';
import type { Measure, Point } from './point';

const SPAN_MS = 60_000;
const WIDTH = 80;
const HEIGHT = 20;

interface SparklineProps {
  points: readonly Point[];
  measure: Measure;
  nowMs: number;
}

/** The stretches between gaps. */
function unbrokenRuns(points: readonly Point[]): Point[][] {
  const runs: Point[][] = [];
  for (const point of points) {
    if (runs.length === 0 || point.afterGap) runs.push([]);
    runs.at(-1)?.push(point);
  }
  return runs;
}

/** The last minute of one measure, as an ornament to the figure beside it. */
export function Sparkline({ points, measure, nowMs }: SparklineProps): ReactNode {
  const recent = points.filter((point) => point.atMs >= nowMs - SPAN_MS);
  const highest = Math.max(1, ...recent.map((point) => point[measure] ?? 0));
  const x = (point: Point): string => (WIDTH * (1 - (nowMs - point.atMs) / SPAN_MS)).toFixed(1);
  const y = (point: Point): string => (HEIGHT * (1 - (point[measure] ?? 0) / highest)).toFixed(1);
  const runs = unbrokenRuns(recent).map((run) => {
    const xs = run.map(x);
    const line = `M${run.map((point) => `${x(point)} ${y(point)}`).join('L')}`;
    return { line, area: `${line}V${HEIGHT}H${xs[0]}Z` };
  });
  return (
    <svg aria-hidden="true" width={WIDTH} height={HEIGHT} className="shrink-0 overflow-visible">
      <path d={`M0 ${HEIGHT}H${WIDTH}`} className="stroke-line" />
      <path d={runs.map((run) => run.area).join('')} className="fill-accent/15" />
      <path d={runs.map((run) => run.line).join('')} strokeLinejoin="round" className="fill-none stroke-accent" />
    </svg>
  );
}
