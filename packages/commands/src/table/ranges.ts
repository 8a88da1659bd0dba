import { flag, int, optional, score, type ValuesOf, withDefault } from '../arguments';

/** Positions as in Redis: both ends count, and negative ones are from the end. */
export interface Range {
  readonly start: number;
  readonly stop: number;
}

export const WHOLE_RANGE: Range = { start: 0, stop: -1 };

export const rangeArgs = {
  start: withDefault(int, WHOLE_RANGE.start),
  stop: withDefault(int, WHOLE_RANGE.stop, 'Included. Negative counts from the end.'),
};

export const scoreRangeArgs = {
  min: optional(score, 'Omitted, there is no lower bound.'),
  max: optional(score, 'Omitted, there is no upper bound.'),
  minExclusive: optional(flag, 'Leaves out the members whose score is `min`.'),
  maxExclusive: optional(flag, 'Leaves out the members whose score is `max`.'),
};

export type ScoreRange = ValuesOf<typeof scoreRangeArgs>;

/** The first position, and the one after the last. */
export function positions({ start, stop }: Range, size: number): [number, number] {
  const first = Math.max(0, start < 0 ? size + start : start);
  const end = Math.min(size, (stop < 0 ? size + stop : stop) + 1);
  return first < end ? [first, end] : [0, 0];
}
