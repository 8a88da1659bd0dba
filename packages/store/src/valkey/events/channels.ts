import { nameOf } from '../address';
import type { ValkeyHost } from '../host';
import type { Node } from '../transport/node';

/** What API nodes tell each other through the backend. */
export const TOPICS = ['flush', 'gap', 'unindexed', 'traffic'] as const;

export type Topic = (typeof TOPICS)[number];

export const TRACKING_CHANNEL = '__redis__:invalidate';

/** A message here names the key of the `del` that follows it. */
export const INVALIDATING_CHANNEL = 'ebbcache:invalidating';

/** A Cluster passes each message to all of its nodes. With a channel for each primary, it is still heard once. */
export function channelOf(topic: Topic, { info, endpoint }: Node, { address }: ValkeyHost): string {
  return `ebbcache:${topic}:${address.database}:${info.text('run_id') || nameOf(endpoint)}`;
}
