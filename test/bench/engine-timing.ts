import { type ArgsOf, INTERNAL_CALLER, type ResultOf, runToEnd } from '@ebbcache/commands';
import { Engine, type EngineCommandName, type EngineSettings } from '@ebbcache/engine';
import { DEFAULT_SETTINGS, systemRuntime } from '@ebbcache/store';
import { keyNumber } from './caches';

export const VALUE = 'v'.repeat(100);

/** An engine whose commands skip the checks of arguments, which are the dispatcher's cost. */
export class TimedEngine extends Engine {
  run<Name extends EngineCommandName>(name: Name, args: ArgsOf<Name>): ResultOf<Name> {
    return runToEnd(this.execute(name, args, INTERNAL_CALLER)) as ResultOf<Name>;
  }

  get(key: string): unknown {
    return this.execute('get', { key }, INTERNAL_CALLER);
  }

  set(key: string, value: string): unknown {
    return runToEnd(this.execute('set', { key, value }, INTERNAL_CALLER));
  }
}

export function newEngine(settings: Partial<EngineSettings>): TimedEngine {
  return new TimedEngine({ settings: { ...DEFAULT_SETTINGS, ...settings }, clock: systemRuntime, random: Math.random });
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
