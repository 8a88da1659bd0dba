import uPlot from 'uplot';
import { formatTick } from '../format/time';
import { type ChartSpec, drawingOrder, type SeriesSpec } from './chart-spec';
import { loneIndexes } from './plot-data';

import type { Span } from './point';

const TIME_STEPS_MS = [
  ...[1, 2, 5, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * 60_000),
  ...[1, 2, 3, 6, 12].map((hours) => hours * 3_600_000),
  ...[1, 2, 4, 7, 10, 15].map((days) => days * 86_400_000),
];
const SHORTEST_DRAG_PX = 8;

/** From the canvas's edges to the area that is plotted. */
export const PLOT_INSET_PX = { top: 14, right: 26, bottom: 28, left: 58 };

export interface PlotListener {
  onHover(atMs?: number): void;
  /** Without it, a drag selects nothing. */
  onZoom?(span: Span): void;
}

/** Read at each draw, because a canvas knows nothing of CSS. */
function themeColor(variable: string): () => string {
  return () => getComputedStyle(document.documentElement).getPropertyValue(variable);
}

function fadeDown(variable: string): (plot: uPlot) => CanvasGradient {
  return (plot) => {
    const color = themeColor(variable)();
    const gradient = plot.ctx.createLinearGradient(0, plot.bbox.top, 0, plot.bbox.top + plot.bbox.height);
    gradient.addColorStop(0, `${color}38`);
    gradient.addColorStop(1, `${color}05`);
    return gradient;
  };
}

function seriesOptions({ label, color, look }: SeriesSpec): uPlot.Series {
  return {
    label,
    stroke: themeColor(color),
    width: look === 'area' ? 2 : 1.25,
    dash: look === 'dashed' ? [5 * devicePixelRatio, 4 * devicePixelRatio] : undefined,
    fill: look === 'area' ? fadeDown(color) : look === 'layer' ? () => `${themeColor(color)()}59` : undefined,
    points: {
      show: false,
      size: 4,
      fill: themeColor(color),
      filter: (plot, index) => loneIndexes(plot.data[index] ?? []),
    },
  };
}

function reportDrag(plot: uPlot, onZoom: PlotListener['onZoom']): void {
  const { left, width } = plot.select;
  if (width < SHORTEST_DRAG_PX) return;
  onZoom?.({ fromMs: plot.posToVal(left, 'x'), toMs: plot.posToVal(left + width, 'x') });
  for (const each of uPlot.sync('time').plots) each.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
}

export function plotOptions(spec: ChartSpec, host: HTMLElement, { onHover, onZoom }: PlotListener): uPlot.Options {
  const drawn = drawingOrder(spec);
  const axis: uPlot.Axis = {
    font: `11px ${getComputedStyle(host).fontFamily}`,
    stroke: themeColor('--muted'),
    ticks: { show: false },
  };
  return {
    width: host.clientWidth,
    height: host.clientHeight,
    ms: 1,
    padding: [PLOT_INSET_PX.top, PLOT_INSET_PX.right, 0, 0],
    legend: { show: false },
    cursor: {
      y: false,
      drag: { x: onZoom !== undefined, y: false, setScale: false, dist: SHORTEST_DRAG_PX },
      points: { size: 7 },
      // Only the pointer's place is shared: a drag belongs to the chart that it began on.
      sync: {
        key: 'time',
        filters: { pub: (type) => type !== 'mousedown' && type !== 'mouseup' && type !== 'dblclick' },
      },
    },
    scales: { y: { range: (_plot, _lowest, highest) => [0, spec.axis.ticks(highest ?? 0).at(-1) ?? 1] } },
    axes: [
      {
        ...axis,
        size: PLOT_INSET_PX.bottom,
        space: 76,
        incrs: TIME_STEPS_MS,
        grid: { show: false },
        values: (_plot, timesMs, _axis, _space, stepMs) => timesMs.map((atMs) => formatTick(atMs, stepMs)),
      },
      {
        ...axis,
        size: PLOT_INSET_PX.left,
        grid: { stroke: themeColor('--line'), width: 1 },
        splits: (_plot, _axis, _bottom, top) => spec.axis.ticks(top),
        values: (_plot, ticks) => ticks.map(spec.axis.formatTick),
      },
    ],
    series: [{}, ...drawn.map(seriesOptions)],
    bands: spec.isStacked ? drawn.slice(1).map((_, index) => ({ series: [index + 1, index + 2] })) : [],
    hooks: {
      setCursor: [(plot) => onHover(plot.data[0][plot.cursor.idx ?? -1])],
      setSelect: [(plot) => reportDrag(plot, onZoom)],
    },
  };
}
