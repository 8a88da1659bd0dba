import type { Random } from '@ebbcache/engine';
import type { Scheduler } from '../embedded/scheduler';
import type { InsightAllowance } from '../insight-allowance';
import type { Log } from '../persistence/persistence';
import type { Runtime } from '../runtime';
import type { BackendAddress } from './address';

/** A deployment that the operator has named, and what its driver needs of the process. */
export interface ValkeyHost {
  /** The backend's name, which messages use in place of its address. */
  name: string;
  address: BackendAddress;
  runtime: Runtime;
  random: Random;
  log: Log;
}

/** What the insight of a namespace shares with that of all others in the process. */
export interface InsightHost {
  scheduler: Scheduler;
  insight: InsightAllowance;
  /** An existing folder for the namespaces' files. */
  folder: string;
}
