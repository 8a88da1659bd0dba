import { useTheme } from 'next-themes';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import uPlot from 'uplot';
import type { Point } from '../live/history';
import { type ChartSpec, drawingOrder } from './chart-spec';
import { plotData, timeWindow } from './plot-data';
import { plotOptions } from './plot-options';

interface PlotProps {
  spec: ChartSpec;
  points: readonly Point[];
  nowMs: number;
  /** What the picture shows, for someone who cannot see it. */
  summary: string;
  onHover(atMs?: number): void;
}

/** Keeps a uPlot canvas in step with its data, its size and the theme. */
export function Plot({ spec, points, nowMs, summary, onHover }: PlotProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const [plot, setPlot] = useState<uPlot>();
  const { resolvedTheme } = useTheme();

  useEffect(() => {
    const element = host.current;
    if (!element) return undefined;
    const created = new uPlot(plotOptions(spec, element, onHover), undefined, element);
    const observer = new ResizeObserver(() =>
      created.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    setPlot(created);
    return () => {
      observer.disconnect();
      created.destroy();
    };
  }, [spec, onHover]);

  useEffect(() => {
    const measures = drawingOrder(spec).map((series) => series.measure);
    plot?.batch(() => {
      plot.setData(plotData(points, measures), false);
      plot.setScale('x', timeWindow(points, nowMs));
    });
  }, [plot, spec, points, nowMs]);

  useEffect(() => {
    if (resolvedTheme) plot?.redraw(false);
  }, [plot, resolvedTheme]);

  return <div ref={host} role="img" aria-label={summary} className="absolute inset-0 overflow-hidden" />;
}
