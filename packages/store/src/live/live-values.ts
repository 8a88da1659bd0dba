import { type Caller, detached, type Entry, type Feed } from '@ebbcache/commands';
import type { Runtime } from '../runtime';
import type { ChangeSource } from './change-source';
import { LiveReader } from './live-reader';
import { type Reader, WatchedKey } from './watched-key';

/** What is kept for one key of one subscription, beside its name. */
const HEAP_BYTES_PER_KEY = 1024;
const READERS_TOLD_AT_ONCE = 1024;

/**
 * `entries`, on any driver. A change only marks its key, so a write costs the same however many follow it, and nothing
 * queues for a slow reader. The first reader to come reads the key, and the others are given the same entry.
 */
export class LiveValues {
  private readonly watched = new Map<string, WatchedKey>();
  private readonly feeds = new Set<LiveReader>();
  /** Those whose readers have yet to be told. */
  private readonly changed = new Set<WatchedKey>();
  private telling: Iterator<unknown> | undefined;

  constructor(
    private readonly source: ChangeSource,
    private readonly runtime: Runtime,
  ) {}

  follow(names: readonly string[], caller: Caller): Feed<readonly Entry[]> {
    const distinct = [...new Set(names)];
    const release = caller.hold(distinct.reduce((sum, { length }) => sum + HEAP_BYTES_PER_KEY + 2 * length, 0));
    const keys = distinct.map((name) => this.watched.get(name) ?? this.watch(detached(name)));
    const feed: LiveReader = new LiveReader(keys, this.source, this.runtime, caller, () => {
      release();
      this.feeds.delete(feed);
      for (const key of keys) this.leave(key, feed);
    });
    this.feeds.add(feed);
    for (const { readers } of keys) readers.add(feed);
    return feed;
  }

  /** For a store that closes. Each subscription ends with the error. */
  failAll(error: Error): void {
    for (const feed of this.feeds) feed.fail(error);
  }

  private watch(name: string): WatchedKey {
    const key = new WatchedKey(name, this.runtime, this.noteChange);
    key.stopWatching = this.source.watch(name, key.changed);
    this.watched.set(name, key);
    return key;
  }

  private leave(key: WatchedKey, reader: Reader): void {
    key.readers.delete(reader);
    if (key.readers.size > 0) return;
    key.stopWatching?.();
    key.forget();
    this.watched.delete(key.key);
    this.changed.delete(key);
  }

  /** This runs inside a write, so the readers are told afterwards. */
  private readonly noteChange = (key: WatchedKey): void => {
    this.changed.add(key);
    if (this.telling) return;
    this.telling = this.tellReaders();
    setImmediate(this.tellSome);
  };

  private readonly tellSome = (): void => {
    if (this.telling?.next().done) this.telling = undefined;
    else setImmediate(this.tellSome);
  };

  private *tellReaders(): Iterator<unknown> {
    let told = 0;
    for (const key of this.changed) {
      this.changed.delete(key);
      for (const reader of key.readers) {
        reader.noteChange(key);
        if (++told % READERS_TOLD_AT_ONCE === 0) yield;
      }
    }
  }
}
