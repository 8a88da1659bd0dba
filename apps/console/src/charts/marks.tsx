import { Eraser, SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatWhen } from '../format/time';
import { PLOT_INSET_PX } from './plot-options';
import type { Span } from './point';

/** Something that was done to a namespace. */
export interface Marker {
  id: string;
  atMs: number;
  kind: 'change' | 'flush';
  text: string;
}

interface MarksProps {
  span: Span;
  markers: readonly Marker[];
  gaps: readonly Span[];
}

const ICONS = { change: SlidersHorizontal, flush: Eraser };

/** Lies over a plot, and shows when something was done and when nothing is known. */
export function Marks({ span, markers, gaps }: MarksProps): ReactNode {
  const percentAt = (atMs: number): number =>
    Math.min(100, Math.max(0, (100 * (atMs - span.fromMs)) / (span.toMs - span.fromMs)));
  return (
    <div className="pointer-events-none absolute" style={PLOT_INSET_PX}>
      {gaps
        .filter(({ fromMs, toMs }) => toMs > span.fromMs && fromMs < span.toMs)
        .map(({ fromMs, toMs }) => (
          <div
            key={fromMs}
            role="img"
            aria-label={`No data from ${formatWhen(fromMs)} to ${formatWhen(toMs)}`}
            className="absolute inset-y-0 min-w-0.5 bg-[repeating-linear-gradient(135deg,var(--line-strong)_0_1px,transparent_1px_5px)]"
            style={{ left: `${percentAt(fromMs)}%`, right: `${100 - percentAt(toMs)}%` }}
          />
        ))}
      {markers
        .filter(({ atMs }) => atMs >= span.fromMs && atMs <= span.toMs)
        .map(({ id, atMs, kind, text }) => {
          const Icon = ICONS[kind];
          return (
            <div
              key={id}
              className="absolute inset-y-0 border-ink/45 border-l border-dashed"
              style={{ left: `${percentAt(atMs)}%` }}
            >
              <span
                role="img"
                aria-label={text}
                title={text}
                className="pointer-events-auto absolute -top-3.5 -left-[8.5px] grid size-4 place-items-center rounded-full bg-ink text-page ring-2 ring-surface"
              >
                <Icon className="size-2.5" />
              </span>
            </div>
          );
        })}
    </div>
  );
}
