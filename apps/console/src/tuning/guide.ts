import { NEGLIGIBLE_HIT_RATE_GAP } from '@ebbcache/insight/thresholds';
import { formatCount, formatPercent } from '../format/numbers';
import type { EvictionPolicy, PredictionFragment, ReadingFragment, SurveyFragment } from '../generated/operations';
import type { Config } from '../settings/patch';
import { predictedHitRate } from './prediction';

/** On the logarithmic LFU counter, a lead of this much stands for several times the reads. */
const HOT_FREQUENCY_LEAD = 4;

export type Question = 'mayLoseData' | 'allHaveTtl' | 'hasHotSpots' | 'soonestFirst';
export type Answers = Record<Question, boolean>;

export interface Measured {
  answer: boolean;
  /** What it rests on. */
  basis: string;
}

interface Evidence {
  config: Config;
  reading?: Pick<ReadingFragment, 'keys' | 'keysWithTtl' | 'hits'>;
  hottestKeys?: SurveyFragment['hottestKeys'];
  prediction?: PredictionFragment | null;
}

export function policyFor({ mayLoseData, allHaveTtl, hasHotSpots, soonestFirst }: Answers): EvictionPolicy {
  if (!mayLoseData) return 'NOEVICTION';
  if (!allHaveTtl) return hasHotSpots ? 'ALLKEYS_LFU' : 'ALLKEYS_LRU';
  if (soonestFirst) return 'VOLATILE_TTL';
  return hasHotSpots ? 'VOLATILE_LFU' : 'VOLATILE_LRU';
}

/** The questions that the other answers leave open. */
export function openQuestions({ mayLoseData, allHaveTtl, soonestFirst }: Answers): Question[] {
  if (!mayLoseData) return ['mayLoseData'];
  if (!allHaveTtl) return ['mayLoseData', 'allHaveTtl', 'hasHotSpots'];
  return ['mayLoseData', 'allHaveTtl', 'soonestFirst', ...(soonestFirst ? [] : ['hasHotSpots' as const])];
}

/** The answers that would lead to a policy. */
export function answersBehind(policy: EvictionPolicy): Answers {
  return {
    mayLoseData: policy !== 'NOEVICTION',
    allHaveTtl: policy.startsWith('VOLATILE_'),
    hasHotSpots: policy.endsWith('_LFU'),
    soonestFirst: policy === 'VOLATILE_TTL',
  };
}

function measureTtls({ reading }: Evidence): Measured | undefined {
  if (!reading?.keys) return undefined;
  const { keys, keysWithTtl } = reading;
  return { answer: keysWithTtl >= keys, basis: `${formatCount(keysWithTtl)} of ${formatCount(keys)} keys have one` };
}

function measureHotSpots({ config, reading, prediction, hottestKeys }: Evidence): Measured | undefined {
  const lfu = prediction ? predictedHitRate(prediction, 'ALLKEYS_LFU', config.maxmemory) : undefined;
  const lru = prediction ? predictedHitRate(prediction, 'ALLKEYS_LRU', config.maxmemory) : undefined;
  if (lfu !== undefined && lru !== undefined && Math.abs(lfu - lru) >= NEGLIGIBLE_HIT_RATE_GAP) {
    return { answer: lfu > lru, basis: `LFU would hit ${formatPercent(lfu)} and LRU ${formatPercent(lru)}` };
  }
  const frequencies = hottestKeys?.flatMap(({ frequency }) => frequency ?? []) ?? [];
  const [top, last] = [frequencies[0], frequencies.at(-1)];
  if (!reading?.hits || top === undefined || last === undefined || frequencies.length < 2) return undefined;
  return {
    answer: top - last >= HOT_FREQUENCY_LEAD,
    basis: `the ${frequencies.length} hottest keys have frequencies from ${last} to ${top}`,
  };
}

export function measure(evidence: Evidence): Partial<Record<Question, Measured>> {
  return { allHaveTtl: measureTtls(evidence), hasHotSpots: measureHotSpots(evidence) };
}
