import type uPlot from 'uplot';
import { formatClock } from '../format/time';
import { type ChartSpec, drawingOrder, type SeriesSpec } from './chart-spec';
import { loneIndexes } from './plot-data';

const TIME_STEPS_MS = [15_000, 30_000, 60_000, 120_000, 300_000];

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
    fill: look === 'area' ? fadeDown(color) : undefined,
    points: {
      show: false,
      size: 4,
      fill: themeColor(color),
      filter: (plot, index) => loneIndexes(plot.data[index] ?? []),
    },
  };
}

export function plotOptions(spec: ChartSpec, host: HTMLElement, onHover: (atMs?: number) => void): uPlot.Options {
  const axis: uPlot.Axis = {
    font: `11px ${getComputedStyle(host).fontFamily}`,
    stroke: themeColor('--muted'),
    ticks: { show: false },
  };
  return {
    width: host.clientWidth,
    height: host.clientHeight,
    ms: 1,
    padding: [10, 26, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { size: 7 }, sync: { key: 'time' } },
    scales: { y: { range: (_plot, _lowest, highest) => [0, spec.axis.ticks(highest ?? 0).at(-1) ?? 1] } },
    axes: [
      {
        ...axis,
        size: 28,
        space: 76,
        incrs: TIME_STEPS_MS,
        grid: { show: false },
        values: (_plot, timesMs) => timesMs.map(formatClock),
      },
      {
        ...axis,
        size: 58,
        grid: { stroke: themeColor('--line'), width: 1 },
        splits: (_plot, _axis, _bottom, top) => spec.axis.ticks(top),
        values: (_plot, ticks) => ticks.map(spec.axis.formatTick),
      },
    ],
    series: [{}, ...drawingOrder(spec).map(seriesOptions)],
    hooks: { setCursor: [(plot) => onHover(plot.data[0][plot.cursor.idx ?? -1])] },
  };
}
