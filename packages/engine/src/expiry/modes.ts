import type { Keyspace } from '../keyspace';
import type { ExpiryModeName } from '../settings';
import { reclaimSample } from './sampling';

/** How expired keys that nobody asks for are reclaimed. */
export interface ExpiryMode {
  /** A few microseconds of background work. True if more is worth doing before the next tick. */
  backgroundStep(keyspace: Keyspace): boolean;
  /** Reclaims some expired keys for a write that needs room. False if it found none. */
  reclaimForWrite(keyspace: Keyspace): boolean;
}

const REPEAT_ABOVE_EXPIRED_SHARE = 0.25;

const sampleOnce = (keyspace: Keyspace): boolean => reclaimSample(keyspace) > 0;

export const EXPIRY_MODES: Record<ExpiryModeName, ExpiryMode> = {
  SAMPLED: {
    backgroundStep: (keyspace) => reclaimSample(keyspace) > REPEAT_ABOVE_EXPIRED_SHARE,
    reclaimForWrite: sampleOnce,
  },
  TIMER: {
    backgroundStep: (keyspace) => keyspace.wheel?.step() ?? false,
    // The wheel may be busy sorting keys that are not due, and a write cannot wait for all of that.
    reclaimForWrite: (keyspace) => keyspace.wheel?.reclaimSome() || sampleOnce(keyspace),
  },
  LAZY: { backgroundStep: () => false, reclaimForWrite: sampleOnce },
};
