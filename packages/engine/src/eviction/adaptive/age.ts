// Age is counted in accesses to the namespace, never in wall time, so the speed of the traffic makes no difference.

/** An epoch lasts one access for each 64 keys that the namespace can hold. So ages stay comparable as its size changes. */
export const EPOCHS_PER_CAPACITY = 64;

/** Four to each doubling of the age, once it is past the first 16 epochs. */
export const AGE_BUCKETS = 36;

/** In epochs. */
export function bucketStart(bucket: number): number {
  return ((4 + (bucket & 3)) << ((bucket >> 2) + 2)) - 16;
}

/** Older ages are not told apart. */
export const MAX_AGE_EPOCHS = bucketStart(AGE_BUCKETS) - 1;

export function bucketOf(ageEpochs: number): number {
  const shifted = ageEpochs + 16;
  const doublings = 27 - Math.clz32(shifted);
  return doublings * 4 + ((shifted >> (doublings + 2)) & 3);
}
