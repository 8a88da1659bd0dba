import { Engine, type EngineSettings } from '@ebbcache/engine';
import { DEFAULT_SETTINGS, systemRuntime } from '@ebbcache/store';
import { keyNumber } from './caches';

export const VALUE = 'v'.repeat(100);

export function newEngine(settings: Partial<EngineSettings>): Engine {
  return new Engine({ settings: { ...DEFAULT_SETTINGS, ...settings }, clock: systemRuntime, random: Math.random });
}

/** Flat and never hashed before, as from a parser. */
export function freshKeys(count: number, numberOf: (index: number) => number): string[] {
  return Array.from({ length: count }, (_, index) => Buffer.from(keyNumber(numberOf(index))).toString());
}

/** Of the whole process, so that garbage collection counts. */
export function cpuMicrosEach(keys: string[], command: (key: string) => unknown): number {
  const before = process.cpuUsage();
  for (const key of keys) command(key);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / keys.length;
}
