import { HISTORY_MS } from '../live/history';
import type { Measure, Point, Span } from './point';

const SHORTEST_SPAN_MS = 60_000;

export type PlotData = [timesMs: number[], ...values: (number | null)[][]];

/** Columns as uPlot takes them. A null before each point that follows a gap breaks the line there. */
export function plotData(points: readonly Point[], measures: readonly Measure[]): PlotData {
  const rows = points.flatMap((point, index): { atMs: number; point?: Point }[] => {
    const before = points[index - 1];
    const row = { atMs: point.atMs, point };
    return before && point.afterGap ? [{ atMs: (before.atMs + point.atMs) / 2 }, row] : [row];
  });
  return [rows.map((row) => row.atMs), ...measures.map((measure) => rows.map((row) => row.point?.[measure] ?? null))];
}

/** Puts each column on top of those after it. */
export function stacked([timesMs, ...columns]: PlotData): PlotData {
  const sums = columns.map((column, place) =>
    column.map((value, row) =>
      value === null ? null : columns.slice(place).reduce((sum, each) => sum + (each[row] ?? 0), 0),
    ),
  );
  return [timesMs, ...sums];
}

/** The times between points of which nothing is known. */
export function gapsIn(points: readonly Point[]): Span[] {
  return points.flatMap((point, index) => {
    const before = points[index - 1];
    return before && point.afterGap
      ? [{ fromMs: before.atMs, toMs: Math.max(before.atMs, point.atMs - point.stepMs) }]
      : [];
  });
}

/** The time on show in the shortest range. It starts at a minute and widens as the history fills. */
export function timeWindow(points: readonly Point[], nowMs: number): Span {
  const knownMs = nowMs - (points[0]?.atMs ?? nowMs);
  return { fromMs: nowMs - Math.min(Math.max(knownMs, SHORTEST_SPAN_MS), HISTORY_MS), toMs: nowMs };
}

/** The indexes of the values with no neighbour, which a line cannot show. */
export function loneIndexes(values: ArrayLike<number | null | undefined>): number[] {
  const has = (index: number): boolean => typeof values[index] === 'number';
  return Array.from(values, (_, index) => index).filter((index) => has(index) && !has(index - 1) && !has(index + 1));
}
