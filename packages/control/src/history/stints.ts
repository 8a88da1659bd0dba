import type { Database, HistoryPoint, Place, Span } from '../database';
import { EMBEDDED_SCOPE, floorTo, SHARED_SCOPE } from './points';

/** A namespace's time under one scope, whose spans tell when its history was being recorded. A move begins a second. */
export interface Stint extends Span {
  readonly scope: string;
}

const FOR_EVER = Number.POSITIVE_INFINITY;

/** `movedAtMs` parts the seconds in this node's memory. It is 0 if none of them is from before a move. */
export function stintsOf({ backend, nodeId }: Place, movedAtMs = 0): Stint[] {
  if (backend === null) return [{ scope: nodeId ?? EMBEDDED_SCOPE, fromMs: 0, toMs: FOR_EVER }];
  const shared = { scope: SHARED_SCOPE, fromMs: movedAtMs, toMs: FOR_EVER };
  return nodeId === null ? [shared] : [{ scope: nodeId, fromMs: 0, toMs: movedAtMs }, shared];
}

export const isWithin = ({ fromMs, toMs }: Span, { atMs }: HistoryPoint): boolean => atMs >= fromMs && atMs < toMs;

/** As `readHistory`, over all stints. `includes` tells whether the points have counted a second that is in memory. */
export async function readStored(
  database: Database,
  { id, stints }: { id: string; stints: readonly Stint[] },
  stepSeconds: number,
  range: Span,
) {
  const parts = await Promise.all(stints.map(({ scope }) => database.readHistory(scope, id, stepSeconds, range)));
  const stored = stints.map(({ fromMs, toMs }, index) => ({
    fromMs,
    toMs: Math.min(toMs, floorTo(parts[index].recordedUntilMs, 1000)),
  }));
  return {
    points: parts[parts.length - 1].points,
    spans: parts.flatMap(({ spans }) => spans).sort((a, b) => a.fromMs - b.fromMs),
    includes: (second: HistoryPoint): boolean => stored.some((span) => isWithin(span, second)),
  };
}
