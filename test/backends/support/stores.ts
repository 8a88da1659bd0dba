import { setTimeout } from 'node:timers/promises';
import {
  DEFAULT_SETTINGS,
  InsightAllowance,
  type NamespaceSettings,
  parseBackendUrl,
  type ReadStoredSettings,
  Scheduler,
  systemRuntime,
  type ValkeyHost,
  ValkeyStore,
} from '@ebbcache/store';
import { expect, onTestFinished } from 'vitest';
import { withShorthand } from '../../../packages/commands/test/support/shorthand';
import { patientCaller } from '../../../packages/store/test/support/contract/driver';
import { scratchDirectory } from '../../support/process';
import { eventually, startValkey, type TestValkey } from '../../support/valkey';

export const NO_COMMIT = async () => {};
export const PATIENT = patientCaller(systemRuntime);
export const UNAVAILABLE = { code: 'BACKEND_UNAVAILABLE' };

export function hostAt(url: string, logged: string[] = [], runtime = systemRuntime): ValkeyHost {
  const note = (message: string) => void logged.push(message);
  const log = { warn: note, error: note };
  return { name: 'big', address: parseBackendUrl(url), runtime, random: Math.random, log };
}

/** As one API node holds it, with no file to load. It is closed when the test ends. */
export async function openStore(
  url: string,
  change: Partial<NamespaceSettings> = {},
  runtime = systemRuntime,
  readStored?: ReadStoredSettings,
) {
  const settings: NamespaceSettings = { ...DEFAULT_SETTINGS, persistence: 'NONE', activeDefrag: false, ...change };
  const logged: string[] = [];
  const scratch = scratchDirectory();
  const shared = { scheduler: new Scheduler(runtime), insight: new InsightAllowance(), folder: scratch.path };
  const host = { ...hostAt(url, logged, runtime), ...shared };
  const store = withShorthand(
    new ValkeyStore({ id: '0123456789', name: 'test' }, settings, host, readStored),
    () => settings.maxEntrySize,
  );
  onTestFinished(() => store.destroy().finally(scratch.remove));
  await store.start();
  return { store, settings, logged, runtime: systemRuntime, pass: (ms: number) => setTimeout(ms) };
}

/** A server that is stopped when the test ends. */
export async function ownValkey(...args: Parameters<typeof startValkey>): Promise<TestValkey> {
  const valkey = await startValkey(...args);
  onTestFinished(valkey.stop);
  return valkey;
}

export async function configOf({ client }: TestValkey, name: string): Promise<string> {
  return ((await client.config('GET', name)) as string[])[1];
}

export async function expectUnavailable(command: () => unknown): Promise<void> {
  await expect(async () => command()).rejects.toMatchObject(UNAVAILABLE);
}

export function ready(store: ValkeyStore): Promise<void> {
  return eventually('the store is ready', () => store.status().state === 'READY');
}

/** How often the server has run the command. */
export async function callsOf({ client }: TestValkey, command: string): Promise<number> {
  return Number(new RegExp(`cmdstat_${command}:calls=(\\d+)`).exec(await client.info('commandstats'))?.[1] ?? 0);
}
