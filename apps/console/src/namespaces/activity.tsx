import type { ReactNode } from 'react';
import { ChartCard } from '../charts/chart-card';
import type { ChartSpec } from '../charts/chart-spec';
import { BYTES_AXIS, FRACTION_AXIS, RATE_AXIS } from '../charts/value-axes';
import { formatBytes } from '../format/bytes';
import { figure, formatCount, formatRate, formatRatio } from '../format/numbers';
import { formatMoment } from '../format/time';
import type { ReadingFragment } from '../generated/operations';
import { currentReading, useLive } from '../live/live-provider';
import { StatTiles, type Tile } from '../ui/stat-tiles';
import { DemoHint } from './demo-hint';

const CHARTS: readonly ChartSpec[] = [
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
    title: 'Hit rate',
    axis: FRACTION_AXIS,
    series: [
      { measure: 'minuteHitRate', label: 'last minute', color: '--chart-hits', look: 'area' },
      { measure: 'hitRate', label: 'last second', color: '--chart-guide', look: 'thin' },
    ],
  },
];

function tilesFor(reading: ReadingFragment | undefined): Tile[] {
  const since = reading ? `since ${formatMoment(Date.parse(reading.since))}` : '';
  return [
    {
      label: 'Keys',
      value: figure(reading?.keys, formatCount),
      note: reading ? `${formatCount(reading.keysWithTtl)} with a TTL` : '',
    },
    { label: 'Operations', value: figure(reading?.opsPerSecond, formatRate), note: 'per second' },
    { label: 'Reads', value: figure(reading && reading.hits + reading.misses, formatCount), note: since },
    { label: 'Refused writes', value: figure(reading?.rejectedWrites, formatCount), note: since },
    { label: 'Reserved memory', value: figure(reading?.reservedMemory, formatBytes), note: 'from the system' },
    { label: 'Fragmentation', value: figure(reading?.fragmentationRatio, formatRatio), note: 'reserved ÷ used' },
  ];
}

/** A namespace's live figures and charts. */
export function Activity({ name }: { name: string }): ReactNode {
  const live = useLive();
  const reading = currentReading(live, name);
  const points = live.histories.get(name)?.points ?? [];
  return (
    <>
      <DemoHint readings={reading ? [reading] : []} />
      <StatTiles tiles={tilesFor(reading)} />
      <div className="grid gap-4 sm:grid-cols-2">
        {CHARTS.map((spec) => (
          <ChartCard key={spec.title} spec={spec} points={points} nowMs={live.nowMs} status={live.status} />
        ))}
      </div>
    </>
  );
}
