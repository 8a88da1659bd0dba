import { setImmediate } from 'node:timers/promises';
import type { Caller, Cancel, Entry } from '@ebbcache/commands';
import type { ChangeSource } from '../../live/change-source';
import type { Context } from '../context';
import { inRounds } from '../rounds';
import { asNothing } from '../transport/call';
import type { Node } from '../transport/node';
import { fingerprintOf, readEntries, readFingerprints } from './read-entries';
import { StampPoll } from './stamp-poll';
import { Tracker, type TrackerListener } from './tracker';

const CHECK_EVERY_MS = 1000;
const RETRY_TRACKING_AFTER_MS = 10_000;

/** From a read until the change that follows it, a key has a tracker or else a fingerprint. */
interface Watch {
  readonly key: string;
  readonly onChange: () => void;
  /** It will tell of the next change. */
  tracker: Tracker | undefined;
  /** Of what was last read, for polling. */
  fingerprint: string | undefined;
}

/** Finds changes by any client. Each read first asks the key's primary to track it. A key that it will not is polled. */
export class BackendChanges implements ChangeSource, TrackerListener {
  private readonly watches = new Map<string, Watch>();
  private readonly trackers = new Map<Node, Tracker>();
  private readonly stamps: StampPoll;
  private cancelCheck: Cancel | undefined;
  private isChecking = false;
  private isClosed = false;

  constructor(private readonly context: () => Context) {
    this.stamps = new StampPoll(context);
  }

  watch(key: string, onChange: () => void): Cancel {
    this.watches.set(key, { key, onChange, tracker: undefined, fingerprint: undefined });
    this.scheduleCheck();
    return () => {
      this.watches.delete(key);
      this.stamps.set(key, 0);
    };
  }

  async read(keys: readonly string[], caller: Caller): Promise<Entry[]> {
    const watches = keys.map((key) => this.watches.get(key));
    const areTracked = await Promise.all(watches.map((watch) => watch && this.track(watch)));
    const entries = await readEntries(this.context(), keys, caller);
    for (const [index, { entry, stampCharacters }] of entries.entries()) {
      const watch = watches[index];
      if (this.watches.has(entry.key)) this.stamps.set(entry.key, stampCharacters);
      if (!watch || (areTracked[index] && watch.fingerprint === undefined)) continue;
      const fingerprint = fingerprintOf(entry);
      // A new reader may find a change before the poll does, and the others have yet to hear of it.
      if (fingerprint !== (watch.fingerprint ?? fingerprint)) this.report(watch);
      else watch.fingerprint = areTracked[index] ? undefined : fingerprint;
    }
    return entries.map(({ entry }) => entry);
  }

  close(): void {
    this.isClosed = true;
    this.cancelCheck?.();
    for (const tracker of this.trackers.values()) tracker.close();
  }

  onKeyChanged(key: string): void {
    const watch = this.watches.get(key);
    if (watch) this.report(watch);
  }

  onAllChanged(tracker: Tracker): void {
    for (const watch of this.watches.values()) if (watch.tracker === tracker) this.report(watch);
  }

  private report(watch: Watch): void {
    watch.tracker = undefined;
    watch.fingerprint = undefined;
    if (this.watches.get(watch.key) === watch) watch.onChange();
  }

  private async track(watch: Watch): Promise<boolean> {
    const tracker = this.trackerOf(watch.key);
    const earlier = watch.tracker;
    if (earlier && earlier !== tracker) this.report(watch);
    // Set first, as word of a flush can overtake the answer.
    watch.tracker = tracker;
    if (await tracker?.track(watch.key)) return true;
    if (earlier && watch.tracker === earlier) this.report(watch);
    else if (watch.tracker === tracker) watch.tracker = undefined;
    return false;
  }

  private trackerOf(key: string): Tracker | undefined {
    const { router, host } = this.context();
    const primary = router.toPrimary(key).node;
    if (!primary?.connection || this.isClosed) return undefined;
    const known = this.trackers.get(primary);
    if (known && !known.isClosed) return known;
    if (host.runtime.monotonicMs() - (known?.failedAtMs ?? Number.NEGATIVE_INFINITY) < RETRY_TRACKING_AFTER_MS) {
      return undefined;
    }
    const tracker = new Tracker(primary, host, this);
    this.trackers.set(primary, tracker);
    return tracker;
  }

  private scheduleCheck(): void {
    if (!this.isClosed) this.cancelCheck ??= this.context().host.runtime.after(CHECK_EVERY_MS, this.check);
  }

  private readonly check = (): void => {
    this.cancelCheck = undefined;
    const primaries = new Set(this.context().deployment.shards.map(({ primary }) => primary));
    for (const [primary, tracker] of this.trackers) {
      if (this.watches.size > 0 && primaries.has(primary)) tracker.ping();
      else {
        this.trackers.delete(primary);
        tracker.close();
      }
    }
    if (this.watches.size === 0) return;
    this.scheduleCheck();
    if (!this.isChecking) void this.checkWatches();
  };

  private async checkWatches(): Promise<void> {
    const { router } = this.context();
    this.isChecking = true;
    for (const round of inRounds([...this.watches.values()], ({ key }) => key.length)) {
      const polled = new Map<string, Watch>();
      for (const watch of round) {
        // A node says nothing of a missing key whose slot it has given away.
        if (watch.tracker && watch.tracker.primary !== router.toPrimary(watch.key).node) this.report(watch);
        else if (watch.fingerprint !== undefined) polled.set(watch.key, watch);
      }
      const polls = router
        .groupBySlot(polled.keys())
        .map((keys) => this.poll(keys.map((key) => polled.get(key) as Watch)));
      await Promise.all([...polls, setImmediate()]);
    }
    await this.stamps.poll();
    this.isChecking = false;
  }

  /** After a failure, the next poll finds what changed meanwhile. */
  private async poll(watches: readonly Watch[]): Promise<void> {
    const before = watches.map(({ fingerprint }) => fingerprint);
    const keys = watches.map(({ key }) => key);
    const now = await readFingerprints(this.context().router, keys).catch(asNothing);
    for (const [index, watch] of watches.entries()) {
      if (now && now[index] !== before[index] && watch.fingerprint === before[index]) this.report(watch);
    }
  }
}
