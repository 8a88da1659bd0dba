import type { Random } from '@ebbcache/engine';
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
