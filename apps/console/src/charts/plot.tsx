import { useTheme } from 'next-themes';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import uPlot from 'uplot';
import { type ChartSpec, drawingOrder } from './chart-spec';
import { plotData, stacked } from './plot-data';
import { type PlotListener, plotOptions } from './plot-options';
import type { Point, Span } from './point';

interface PlotProps extends PlotListener {
  spec: ChartSpec;
  points: readonly Point[];
  span: Span;
  /** What the picture shows, for someone who cannot see it. */
  summary: string;
  /** The point at the cursor, and its figures in words. */
  cursor: { index: number; text: string };
}

/** Keeps a uPlot canvas in step with its data, its size and the theme. */
export function Plot({ spec, points, span: { fromMs, toMs }, summary, cursor, onHover, onZoom }: PlotProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const [plot, setPlot] = useState<uPlot>();
  const { resolvedTheme } = useTheme();

  useEffect(() => {
    const element = host.current;
    if (!element) return undefined;
    const created = new uPlot(plotOptions(spec, element, { onHover, onZoom }), undefined, element);
    const observer = new ResizeObserver(() =>
      created.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    setPlot(created);
    return () => {
      observer.disconnect();
      created.destroy();
    };
  }, [spec, onHover, onZoom]);

  useEffect(() => {
    const measures = drawingOrder(spec).map((series) => series.measure);
    const data = plotData(points, measures);
    plot?.batch(() => {
      plot.setData(spec.isStacked ? stacked(data) : data, false);
      plot.setScale('x', { min: fromMs, max: toMs });
    });
  }, [plot, spec, points, fromMs, toMs]);

  useEffect(() => {
    if (resolvedTheme) plot?.redraw(false);
  }, [plot, resolvedTheme]);

  /** Moves the cursor of every chart, as the pointer would. */
  function pointAt(point: Point | undefined): void {
    for (const each of uPlot.sync('time').plots) {
      each.setCursor(point ? { left: Math.max(0, each.valToPos(point.atMs, 'x')), top: 0 } : { left: -1, top: -1 });
    }
  }

  return (
    <>
      <input
        type="range"
        aria-label={`Time on ${spec.title}`}
        aria-valuetext={cursor.text}
        max={points.length - 1}
        value={cursor.index}
        onChange={({ target }) => pointAt(points[target.valueAsNumber])}
        onBlur={() => pointAt(undefined)}
        className="peer sr-only"
      />
      <div
        ref={host}
        role="img"
        aria-label={summary}
        className="absolute inset-0 overflow-hidden rounded-lg -outline-offset-2 peer-focus-visible:outline-2"
      />
    </>
  );
}
