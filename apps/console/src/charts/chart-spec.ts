import type { Measure } from './plot-data';
import type { ValueAxis } from './value-axes';

export interface SeriesSpec {
  measure: Measure;
  label: string;
  /** A CSS variable that holds a six-digit hex colour, so that the chart follows the theme. */
  color: `--${string}`;
  look: 'area' | 'dashed' | 'thin';
}

export interface ChartSpec {
  title: string;
  axis: ValueAxis;
  /** The first gives the chart's headline figure. */
  series: readonly [SeriesSpec, ...SeriesSpec[]];
}

/** The first series is drawn last, over the others. */
export function drawingOrder(spec: ChartSpec): SeriesSpec[] {
  return spec.series.toReversed();
}
