import type { EvictionPolicy, PredictionFragment } from '../generated/operations';
import { curveOf, type WhatIfPoint } from './prediction';

const COLORS: Partial<Record<EvictionPolicy, string>> = {
  ALLKEYS_LRU: 'var(--chart-memory)',
  ALLKEYS_LFU: 'var(--chart-evicted)',
  ALLKEYS_ADAPTIVE: 'var(--chart-hits)',
};
/** The what-if tries one other policy at most: the present one. */
const OTHER_COLOR = 'var(--chart-expired)';

export interface Curve {
  policy: EvictionPolicy;
  color: string;
  points: WhatIfPoint[];
}

export interface CurvesProps {
  curves: readonly Curve[];
  /** Ascending. */
  sizes: readonly number[];
  /** The point of the present settings. There is none without a limit. */
  current: WhatIfPoint | undefined;
  onPropose(point: WhatIfPoint): void;
}

export function curvesOf(prediction: PredictionFragment): Curve[] {
  const policies = new Set(prediction.points.map(({ policy }) => policy));
  return [...policies].map((policy) => ({
    policy,
    color: COLORS[policy] ?? OTHER_COLOR,
    points: curveOf(prediction, policy),
  }));
}
