import type { Cancel, Entry } from '@ebbcache/commands';
import type { Runtime } from '../runtime';

/** How soon a key is read again whose deadline has passed here, and not yet on a backend's clock. */
const OVERDUE_RETRY_MS = 50;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** A longer value is kept only while some reader's reply holds it, where it counts against that reader. */
const MAX_KEPT_LENGTH = 256;

export interface Reader {
  noteChange(key: WatchedKey): void;
}

/** One key that subscriptions follow, however many they are. */
export class WatchedKey {
  readonly readers = new Set<Reader>();
  /** Rises with each change. */
  version = 0;
  /** A read that is on its way. It never rejects. */
  reading: Promise<unknown> | undefined;
  stopWatching: Cancel | undefined;
  private kept: Entry | WeakRef<Entry> | undefined;
  private cancelDeadline: Cancel | undefined;

  constructor(
    readonly key: string,
    private readonly runtime: Runtime,
    private readonly onChange: (key: WatchedKey) => void,
  ) {}

  /** The present entry, if it has been read. Readers that get the same object share its encoding. */
  get latest(): Entry | undefined {
    const entry = this.kept instanceof WeakRef ? this.kept.deref() : this.kept;
    return entry && this.runtime.nowMs() <= (entry.expiresAtMs ?? Number.POSITIVE_INFINITY) ? entry : undefined;
  }

  readonly changed = (): void => {
    this.forget();
    this.version++;
    this.onChange(this);
  };

  /** For what a read gave that began at this version. */
  remember(entry: Entry, version: number): void {
    if (version !== this.version || this.readers.size === 0) return;
    this.forget();
    this.kept = (entry.value?.length ?? 0) > MAX_KEPT_LENGTH ? new WeakRef(entry) : entry;
    if (entry.expiresAtMs === null) return;
    // So that the key is reported gone on time, also where nothing reclaims it then.
    const leftMs = entry.expiresAtMs + 1 - this.runtime.nowMs();
    this.cancelDeadline = this.runtime.after(
      leftMs > 0 ? Math.min(leftMs, MAX_TIMER_MS) : OVERDUE_RETRY_MS,
      this.changed,
    );
  }

  forget(): void {
    this.kept = undefined;
    this.cancelDeadline?.();
    this.cancelDeadline = undefined;
  }
}
