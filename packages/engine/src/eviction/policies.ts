import type { EvictionPolicyName } from '../settings';
import { AdaptivePolicy } from './adaptive/adaptive-policy';
import { allKeys, noKeys, volatileKeys } from './candidates';
import type { EvictionPolicy } from './policy';
import { PooledPolicy, type Rank } from './pooled';
import { randomPolicy } from './random';

/** All keys tie, which leaves the choice to their idle time. */
const byRecency: Rank = () => 0;
const byFrequency: Rank = (keyspace, slot) => keyspace.frequencyOf(slot);
const byDeadline: Rank = (keyspace, slot) => keyspace.deadlineOf(slot);

export const POLICIES: Record<EvictionPolicyName, () => EvictionPolicy> = {
  NOEVICTION: () => randomPolicy(noKeys),
  ALLKEYS_LRU: () => new PooledPolicy(allKeys, byRecency),
  ALLKEYS_LFU: () => new PooledPolicy(allKeys, byFrequency),
  ALLKEYS_RANDOM: () => randomPolicy(allKeys),
  VOLATILE_LRU: () => new PooledPolicy(volatileKeys, byRecency),
  VOLATILE_LFU: () => new PooledPolicy(volatileKeys, byFrequency),
  VOLATILE_RANDOM: () => randomPolicy(volatileKeys),
  VOLATILE_TTL: () => new PooledPolicy(volatileKeys, byDeadline),
  ALLKEYS_ADAPTIVE: () => new AdaptivePolicy(),
};
