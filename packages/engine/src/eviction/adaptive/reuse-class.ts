import { INITIAL_FREQUENCY } from '../../frequency';
import type { Random } from '../../random';

// Keys with a like past are expected to have a like future. A class is that past in five bits: a level, for how often
// the key was reused, and the gap before its latest reuse.

export const NEVER_REUSED = 0;

/** The chance that a reuse lifts a key from each level, so that the levels stand for about 0, 1, 2, 4, 8 and 16 reuses. */
const PROMOTION_CHANCES = [1, 1, 1 / 2, 1 / 4, 1 / 8, 0];
const TOP_LEVEL = PROMOTION_CHANCES.length - 1;
/** Where each range of gaps after the first begins, in epochs. */
const GAP_STARTS = [1, 3, 8, 23, 64];
const GAP_RANGES = GAP_STARTS.length + 1;
const MIDDLE_GAP_RANGE = GAP_RANGES / 2;

export const REUSE_CLASSES = 1 + TOP_LEVEL * GAP_RANGES;

const classAt = (level: number, gapRange: number): number => 1 + (level - 1) * GAP_RANGES + gapRange;

export function levelOf(reuseClass: number): number {
  return ((reuseClass + GAP_RANGES - 1) / GAP_RANGES) | 0;
}

export function classAfterReuse(reuseClass: number, gapEpochs: number, random: Random): number {
  const level = levelOf(reuseClass);
  let gapRange = 0;
  while (gapRange < GAP_STARTS.length && gapEpochs >= GAP_STARTS[gapRange]) gapRange++;
  return classAt(level + Number(random() < PROMOTION_CHANCES[level]), gapRange);
}

/** A guess for a key whose reuses came under another policy, or before a restart. The LFU counter rises more slowly. */
export function classFromFrequency(frequency: number): number {
  const rises = frequency - INITIAL_FREQUENCY;
  return rises <= 0 ? NEVER_REUSED : classAt(Math.min(TOP_LEVEL, 2 * rises - 1), MIDDLE_GAP_RANGE);
}
