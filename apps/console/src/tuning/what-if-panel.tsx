import { FINE_HIT_RATE } from '@ebbcache/insight/thresholds';
import type { ReactNode } from 'react';
import { useWhatIf } from '../api/insight-queries';
import { formatBytes } from '../format/bytes';
import { counted, formatPercent } from '../format/numbers';
import type { NamespaceFragment, PredictionFragment } from '../generated/operations';
import type { Config, Patch } from '../settings/patch';
import { Button } from '../ui/button';
import { Loaded, Panel, PanelMessage } from '../ui/panel';
import { curvesOf } from './curves';
import { smallestGoodPoint, type WhatIfPoint } from './prediction';
import { WhatIfChart } from './what-if-chart';
import { WhatIfTable } from './what-if-table';

interface WhatIfPanelProps {
  namespace: NamespaceFragment;
  onPropose(patch: Patch): void;
}

export function WhatIfPanel(props: WhatIfPanelProps): ReactNode {
  return (
    <Panel title="What if" note="The hit rate that other limits and policies would have had on recent traffic.">
      <Content {...props} />
    </Panel>
  );
}

function Content({ namespace: { name, config, status }, onPropose }: WhatIfPanelProps): ReactNode {
  const whatIf = useWhatIf(name);
  if (!status.supports.includes('WHAT_IF')) {
    return <PanelMessage>Not available while this node cannot reach the namespace.</PanelMessage>;
  }
  if (!config.whatIf) {
    const action = <Button onClick={() => onPropose({ whatIf: true })}>Turn it on</Button>;
    return <PanelMessage action={action}>The what-if is off for this namespace.</PanelMessage>;
  }
  return (
    <Loaded query={whatIf} what="the what-if">
      {(prediction) =>
        prediction ? (
          <Predicted
            prediction={prediction}
            config={config}
            onPropose={({ policy, maxmemory }) => onPropose({ policy, maxmemory })}
          />
        ) : (
          <PanelMessage>
            Waiting for traffic. The curves appear once enough reads have been sampled under the present policy and
            limit.
          </PanelMessage>
        )
      }
    </Loaded>
  );
}

function verdictOn(good: WhatIfPoint | undefined, current: WhatIfPoint | undefined): string {
  const goal = formatPercent(FINE_HIT_RATE);
  if (!good) return `None of these sizes reaches ${goal}.`;
  if (good === current) return `The present limit is the smallest of these that reaches ${goal}.`;
  const isEnough = current !== undefined && current.hitRate >= FINE_HIT_RATE;
  return `${formatBytes(good.maxmemory)} ${isEnough ? 'would still reach' : 'reaches'} ${goal}: ${good.policy} would have ${formatPercent(good.hitRate)}.`;
}

interface PredictedProps {
  prediction: PredictionFragment;
  config: Config;
  onPropose(point: WhatIfPoint): void;
}

function Predicted({ prediction, config, onPropose }: PredictedProps): ReactNode {
  const { points, actualHitRate, sampledReads, samplingRate } = prediction;
  const current = points.find(({ policy, maxmemory }) => policy === config.policy && maxmemory === config.maxmemory);
  const good = smallestGoodPoint(prediction, config.policy);
  const sizes = [...new Set(points.map(({ maxmemory }) => maxmemory))].sort((a, b) => a - b);
  const plotted = { curves: curvesOf(prediction), sizes, current, onPropose };
  return (
    <>
      <div className="mx-4 flex min-h-14 flex-wrap items-center justify-between gap-x-4 gap-y-2 rounded-lg bg-subtle px-3.5 py-2.5">
        <p>
          The hit rate is {formatPercent(actualHitRate)}.{' '}
          <span className="font-medium">{verdictOn(good, current)}</span>
        </p>
        {good && good !== current && <Button onClick={() => onPropose(good)}>Try {formatBytes(good.maxmemory)}</Button>}
      </div>
      <WhatIfChart {...plotted} />
      <WhatIfTable {...plotted} />
      <p className="border-line border-t px-4 py-2.5 text-muted text-xs">
        Choose a point to see what it would do. Estimated from {counted(sampledReads, 'recent read')}
        {samplingRate < 1 && `, on a sample of 1 key in ${Math.round(1 / samplingRate)}`}.
      </p>
    </>
  );
}
