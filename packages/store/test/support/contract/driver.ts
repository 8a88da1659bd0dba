import { CacheError, type Caller } from '@ebbcache/commands';
import type { Shorthand } from '../../../../commands/test/support/shorthand';
import type { NamespaceSettings, Runtime, Store } from '../../../src';

export type TestStore = Shorthand<Store>;
export type Member = readonly [name: string, payload: string | number];

export interface DriverUnderTest {
  store: TestStore;
  /** The clock that `pass` moves. */
  runtime: Runtime;
  /** Lets time pass, with the driver's background work. */
  pass(ms: number): void | Promise<void>;
  /** How far above `maxmemory` it may report itself. */
  overheadBytes?: number;
  isCluster?: boolean;
}

/** Opens an empty store. */
export type SetUp = (change?: Partial<NamespaceSettings>) => Promise<DriverUnderTest & { settings: NamespaceSettings }>;

export const ALL = { start: 0, stop: -1 };

export const entries = (count: number, extra = {}) =>
  Array.from({ length: count }, (_, n) => ({ key: `key:${n}`, value: 'v'.repeat(200), ...extra }));

/** A caller who waits as long as a claim asks. */
export const patientCaller = (runtime: Runtime): Partial<Caller> => ({
  wait: (waitMs, giveUp) => runtime.after(waitMs, () => giveUp()),
});

/** The code with which the command is refused, at once or later. */
export async function refusal(command: () => unknown): Promise<string | undefined> {
  try {
    await command();
    return undefined;
  } catch (error) {
    if (error instanceof CacheError) return error.code;
    throw error;
  }
}

/** To the nearest 100 seconds, so that a real clock may run on. -1 and -2 stay. */
export async function roughTtl(store: TestStore, key: string): Promise<number> {
  const ttl = await store.ttl(key);
  return ttl < 0 ? ttl : Math.round(ttl / 100) * 100;
}
