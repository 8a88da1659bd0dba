import type { ChartSpec } from '../charts/chart-spec';
import { BYTES_AXIS, FRACTION_AXIS, RATE_AXIS } from '../charts/value-axes';

const HIT_RATE: ChartSpec = {
  title: 'Hit rate',
  axis: FRACTION_AXIS,
  series: [{ measure: 'hitRate', label: 'of reads', color: '--chart-hits', look: 'area' }],
};

const HIT_RATE_BY_THE_SECOND: ChartSpec = {
  ...HIT_RATE,
  series: [
    ...HIT_RATE.series,
    { measure: 'minuteHitRate', label: 'over a minute', color: '--chart-guide', look: 'thin' },
  ],
};

const MISSES: ChartSpec = {
  title: 'Misses',
  axis: RATE_AXIS,
  note: 'This backend does not tell their cause',
  series: [{ measure: 'missesPerSecond', label: 'per second', color: '--chart-guide', look: 'area' }],
};

const MISSES_BY_CAUSE: ChartSpec = {
  title: 'Misses by cause',
  axis: RATE_AXIS,
  isStacked: true,
  series: [
    { measure: 'missesPerSecond', label: '/s', color: '--chart-guide', look: 'area' },
    { measure: 'evictedMisses', label: 'evicted', color: '--chart-evicted', look: 'layer' },
    { measure: 'expiredMisses', label: 'expired', color: '--chart-expired', look: 'layer' },
    { measure: 'otherMisses', label: 'other', color: '--chart-guide', look: 'layer' },
  ],
};

const OTHERS: readonly ChartSpec[] = [
  {
    title: 'Evicted keys',
    axis: RATE_AXIS,
    series: [{ measure: 'evictedPerSecond', label: 'per second', color: '--chart-evicted', look: 'area' }],
  },
  {
    title: 'Expired keys',
    axis: RATE_AXIS,
    series: [{ measure: 'expiredPerSecond', label: 'per second', color: '--chart-expired', look: 'area' }],
  },
  {
    title: 'Memory',
    axis: BYTES_AXIS,
    series: [
      { measure: 'usedBytes', label: 'used', color: '--chart-memory', look: 'area' },
      { measure: 'limitBytes', label: 'limit', color: '--chart-guide', look: 'dashed' },
    ],
  },
  {
    title: 'Traffic',
    axis: RATE_AXIS,
    series: [
      { measure: 'readsPerSecond', label: 'reads/s', color: '--chart-memory', look: 'area' },
      { measure: 'refusedPerSecond', label: 'refused writes', color: '--danger', look: 'thin' },
    ],
  },
];

export function chartSpecs(stepSeconds: number, explainsMisses: boolean): ChartSpec[] {
  return [stepSeconds < 60 ? HIT_RATE_BY_THE_SECOND : HIT_RATE, explainsMisses ? MISSES_BY_CAUSE : MISSES, ...OTHERS];
}
