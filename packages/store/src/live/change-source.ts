import type { Caller, Cancel, Entry, Outcome } from '@ebbcache/commands';

/** What live values need of a driver. */
export interface ChangeSource {
  /**
   * Until it is cancelled, the driver calls `onChange` whenever the key may have changed since it was last read, also
   * during a command. One key is watched once at a time. A deadline that passes need not be reported.
   */
  watch(key: string, onChange: () => void): Cancel;
  /**
   * One entry for each key, in order, with a null value for one that is missing, expired or not a string. It may stop
   * early, after at least one, once it has a few MiB. It counts no hit or miss and, where it can, no access. Readers
   * share a read that is a promise, so a driver that has to wait gives one.
   */
  read(keys: readonly string[], caller: Caller): Outcome<Entry[]>;
}
