import { countOutOfRange, notAnInteger, type Text } from '@ebbcache/commands';

const CANONICAL_INTEGER = /^(0|-?[1-9]\d*)$/;
export const MAX_INTEGER_BYTES = String(Number.MIN_SAFE_INTEGER).length;

/** A counter that is missing starts from 0. */
export function addToCounter(stored: Text | undefined, by: number): number {
  const text = stored ?? '0';
  if (typeof text !== 'string' || !CANONICAL_INTEGER.test(text) || !Number.isSafeInteger(Number(text))) {
    throw notAnInteger();
  }
  const count = Number(text) + by;
  if (!Number.isSafeInteger(count)) throw countOutOfRange();
  return count;
}
