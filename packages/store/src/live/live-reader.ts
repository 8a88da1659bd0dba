import {
  CacheError,
  type Caller,
  type Cancel,
  type Entry,
  type ErrorCode,
  type Feed,
  type Sliced,
  settle,
} from '@ebbcache/commands';
import type { Runtime } from '../runtime';
import type { ChangeSource } from './change-source';
import type { Reader, WatchedKey } from './watched-key';

/** A batch ends once its values have this much, and the rest follow in the next. */
const BATCH_BYTES = 4 * 1024 * 1024;
const KEYS_PER_READ = 128;
const RETRY_MS = 250;
/** After these a subscription waits and goes on, so that it still ends on the latest value. */
const PASSING_FAILURES: readonly ErrorCode[] = ['BACKEND_UNAVAILABLE', 'RATE_LIMITED'];

/** One subscription's keys, and which of them it has not been given since they last changed. */
export class LiveReader implements Feed<readonly Entry[]>, Reader {
  private readonly stale: Set<WatchedKey>;
  /** The version of each key that it was last given. */
  private readonly given = new Map<WatchedKey, number>();
  private lastBatch: WatchedKey[] = [];
  private isRetryDue = false;
  private wake: Cancel | undefined;
  private failure: Error | undefined;
  private isOver = false;

  constructor(
    keys: readonly WatchedKey[],
    private readonly source: ChangeSource,
    private readonly runtime: Runtime,
    private readonly caller: Caller,
    private readonly onClose: () => void,
  ) {
    this.stale = new Set(keys);
  }

  noteChange(key: WatchedKey): void {
    if (this.given.get(key) === key.version) return;
    this.stale.add(key);
    if (!this.isRetryDue) this.wake?.();
  }

  *next(): Sliced<readonly Entry[] | undefined> {
    for (;;) {
      if (!this.isOver && (this.isRetryDue || this.stale.size === 0)) yield this.sleep();
      if (this.failure) throw this.failure;
      if (this.isOver) return undefined;
      this.isRetryDue = false;
      try {
        return yield* this.takeBatch();
      } catch (error) {
        if (!(error instanceof CacheError && PASSING_FAILURES.includes(error.code))) throw error;
        this.putBack();
        this.caller.reply.release();
      }
    }
  }

  putBack(): void {
    for (const key of this.lastBatch) this.stale.add(key);
    this.isRetryDue = true;
  }

  fail(error: Error): void {
    this.failure = error;
    this.close();
  }

  close(): void {
    if (this.isOver) return;
    this.isOver = true;
    this.onClose();
    this.wake?.();
  }

  private sleep(): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.isRetryDue ? this.runtime.after(RETRY_MS, resolve) : undefined;
      this.wake = () => {
        cancel?.();
        resolve();
      };
    });
  }

  private *takeBatch(): Sliced<Entry[]> {
    const due = [...this.stale];
    const entries: Entry[] = [];
    const versions: number[] = [];
    this.lastBatch = [];
    for (let bytes = 0; entries.length < due.length && bytes < BATCH_BYTES; ) {
      const first = due[entries.length];
      // Only once, as under constant writes some read is always on its way.
      if (!first.latest && first.reading) yield first.reading;
      const { latest } = first;
      const keys = latest ? [first] : unreadOf(due, entries.length);
      const asOf = keys.map(({ version }) => version);
      for (const [index, entry] of (latest ? [latest] : yield* this.read(keys, asOf)).entries()) {
        entries.push(entry);
        versions.push(asOf[index]);
        bytes += entry.value?.length ?? 0;
      }
    }
    this.lastBatch = due.slice(0, entries.length);
    for (const [index, key] of this.lastBatch.entries()) {
      this.given.set(key, versions[index]);
      if (key.version === versions[index]) this.stale.delete(key);
    }
    return entries;
  }

  private *read(keys: readonly WatchedKey[], versions: readonly number[]): Sliced<Entry[]> {
    const remember = (entries: Entry[]): Entry[] => {
      for (const [index, entry] of entries.entries()) keys[index].remember(entry, versions[index]);
      return entries;
    };
    const names = keys.map(({ key }) => key);
    const outcome = this.source.read(names, this.caller);
    if (!(outcome instanceof Promise)) return remember(yield* settle(outcome));
    // Others wait for the backend's answer, and never for this reader's share of the time.
    const remembered = outcome.then(remember);
    const reading = remembered
      .catch(() => undefined)
      .then(() => {
        for (const key of keys) if (key.reading === reading) key.reading = undefined;
      });
    for (const key of keys) key.reading = reading;
    return (yield remembered) as Entry[];
  }
}

/** From `start` on, those that nobody has read or is reading. The first is always among them. */
function unreadOf(keys: readonly WatchedKey[], start: number): WatchedKey[] {
  const some = keys.slice(start, start + KEYS_PER_READ);
  const end = some.findIndex((key, index) => index > 0 && (key.latest || key.reading));
  return end < 0 ? some : some.slice(0, end);
}
