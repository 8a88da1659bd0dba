import type { Random } from './random';

// Redis's LFU counter: 8 bits that count logarithmically (Morris, 1978) and fall while a key is idle.

/** Above zero, so that a new key is not the first to go. */
export const INITIAL_FREQUENCY = 5;
const MAX_FREQUENCY = 255;

export function decayed(frequency: number, idleMs: number, decayMinutes: number): number {
  if (decayMinutes === 0) return frequency;
  return Math.max(0, frequency - Math.floor(idleMs / (decayMinutes * 60_000)));
}

export function incremented(frequency: number, logFactor: number, random: Random): number {
  if (frequency === MAX_FREQUENCY) return frequency;
  const odds = Math.max(frequency - INITIAL_FREQUENCY, 0) * logFactor + 1;
  return random() * odds < 1 ? frequency + 1 : frequency;
}
