import { HISTORY_MS, type Point } from '../live/history';

const SHORTEST_SPAN_MS = 60_000;

export type Measure = Exclude<keyof Point, 'atMs' | 'afterGap'>;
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

/** The time on show. It starts at a minute and widens as the history fills. */
export function timeWindow(points: readonly Point[], nowMs: number): { min: number; max: number } {
  const knownMs = nowMs - (points[0]?.atMs ?? nowMs);
  return { min: nowMs - Math.min(Math.max(knownMs, SHORTEST_SPAN_MS), HISTORY_MS), max: nowMs };
}

/** The indexes of the values with no neighbour, which a line cannot show. */
export function loneIndexes(values: ArrayLike<number | null | undefined>): number[] {
  const has = (index: number): boolean => typeof values[index] === 'number';
  return Array.from(values, (_, index) => index).filter((index) => has(index) && !has(index - 1) && !has(index + 1));
}
