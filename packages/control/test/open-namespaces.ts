import { type EmbeddedHost, EmbeddedStore, InsightAllowance, MemoryAccount, Scheduler } from '@ebbcache/store';
import { onTestFinished } from 'vitest';
import { scratchDirectory } from '../../../test/support/process';
import { TestRuntime } from '../../store/test/support/test-runtime';
import { Namespaces } from '../src/namespaces';
import { MemoryDatabase } from './memory-database';

/** Loaded namespaces on embedded stores, with a clock that only the test moves and a folder that goes with the test. */
export async function openNamespaces(database = new MemoryDatabase(), scheduler?: Scheduler) {
  const scratch = scratchDirectory();
  onTestFinished(scratch.remove);
  const runtime = new TestRuntime();
  const host: EmbeddedHost = {
    runtime,
    random: () => 0.5,
    scheduler: scheduler ?? new Scheduler(runtime),
    ceiling: new MemoryAccount(),
    insight: new InsightAllowance(),
    folder: scratch.path,
    log: console,
  };
  const namespaces = new Namespaces(database, (identity, settings) => new EmbeddedStore(identity, settings, host));
  await namespaces.load();
  return { namespaces, database, runtime, ceiling: host.ceiling };
}
