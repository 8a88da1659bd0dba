// The thresholds that the console's previews share with the advice. The console bundles this file: it imports nothing.

export const FINE_HIT_RATE = 0.9;
/** A difference between two predicted hit rates that is worth a change, or a warning. */
export const NOTABLE_HIT_RATE_GAP = 0.02;
/** A smaller difference between two predicted hit rates is noise. */
export const NEGLIGIBLE_HIT_RATE_GAP = 0.01;
/** A volatile policy is a trap when keys with no expiry hold more than this share of the memory. */
export const MAX_SHARE_WITHOUT_EXPIRY = 0.5;
/** A backend's replication backlog crowds out its keys when it can take more than this share of the memory. */
export const MAX_SHARE_FOR_BACKLOG = 0.5;
