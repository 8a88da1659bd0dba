import type { Measure } from './point';
import type { ValueAxis } from './value-axes';

export interface SeriesSpec {
  measure: Measure;
  label: string;
  /** A CSS variable that holds a six-digit hex colour, so that the chart follows the theme. */
  color: `--${string}`;
  look: 'area' | 'dashed' | 'thin' | 'layer';
}

export interface ChartSpec {
  title: string;
  axis: ValueAxis;
  /** The first gives the chart's headline figure. */
  series: readonly [SeriesSpec, ...SeriesSpec[]];
  /** The others add up to the first, and are drawn in its place, each on top of the one before. */
  isStacked?: boolean;
  /** Stands in place of the legend. */
  note?: string;
}

/** The first series is drawn last, over the others. */
export function drawingOrder({ series, isStacked }: ChartSpec): SeriesSpec[] {
  return series.slice(isStacked ? 1 : 0).toReversed();
}
