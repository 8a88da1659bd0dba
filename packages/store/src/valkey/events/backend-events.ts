import type { Cancel, KeyEventKind } from '@ebbcache/commands';
import type { EventSink, EventSource } from '../../events/event-source';
import { Serial } from '../../serial';
import type { Context } from '../context';
import { isOwnKey, isTagKey } from '../own-keys';
import type { Node } from '../transport/node';
import { SLOT_COUNT } from '../transport/slots';
import { ChangedKeys } from './changed-keys';
import type { Topic } from './channels';
import { EvictedTags } from './evicted-tags';
import { FlushJoiner } from './flush-joiner';
import type { KeySink } from './notification-decoder';
import { type Hearing, PrimaryListener } from './primary-listener';

const CHECK_EVERY_MS = 900;
/** For a listener that is allowed to hear nothing. */
const RETRY_AFTER_MS = 30_000;

/** Hears departures, flushes and gaps all the time, and other nodes' traffic. */
export interface StandingSink extends EventSink {
  traffic(report: Buffer): void;
}

/** Keeps a listener on each primary, and makes one stream of what they hear. */
export class BackendEvents implements EventSource {
  private readonly listeners = new Map<Node, PrimaryListener>();
  /** Outlasts a primary's listener, so that the status does not waver while one is replaced. */
  private readonly hearings = new WeakMap<Node, { hearing: Hearing; sinceMs: number }>();
  private readonly evictedTags = new EvictedTags();
  private readonly joiner: FlushJoiner;
  private recorder: EventSink | undefined;
  private slotOwners: (Node | undefined)[] = [];
  /** When the readers last held nothing old. */
  private evictionCountsAtStart = '';
  private checkedAtMs = 0;
  private isClosed = false;

  constructor(
    private readonly context: Context,
    private readonly standing: StandingSink,
  ) {
    const sink: EventSink = {
      event: (kind, key, atMs) => {
        standing.event(kind, key, atMs);
        this.recorder?.event(kind, key, atMs);
      },
      gap: () => {
        standing.gap();
        this.gapForReaders();
      },
    };
    this.joiner = new FlushJoiner(sink, context.host.runtime);
  }

  /** The least that any primary allows. */
  get hearing(): Hearing {
    const all = this.context.deployment.shards.map(({ primary }) => this.hearings.get(primary)?.hearing);
    return (['NOTHING', 'TRACKING'] as const).find((hearing) => all.includes(hearing)) ?? 'NOTIFICATIONS';
  }

  get tellsCauses(): boolean {
    return this.hearing === 'NOTIFICATIONS';
  }

  record(sink: EventSink): Cancel {
    this.recorder = sink;
    this.evictionCountsAtStart = this.evictionCounts();
    return () => {
      this.recorder = undefined;
      this.evictedTags.clear();
      void this.ready();
    };
  }

  async ready(): Promise<void> {
    await this.renewListeners();
    // One that was opening may have chosen its tracking before recording began.
    await this.renewListeners();
  }

  /** Resolves when all that happened before the call has been heard, or been a gap. */
  async catchUp(): Promise<void> {
    await Promise.all([...this.listeners.values()].map((listener) => listener.catchUp()));
  }

  /** Call whenever the nodes may have changed, and about every second. */
  onLayout(): void {
    const nowMs = this.context.host.runtime.monotonicMs();
    void this.renewListeners();
    if (nowMs - this.checkedAtMs < CHECK_EVERY_MS) return;
    this.checkedAtMs = nowMs;
    if (this.haveSlotsMoved()) this.joiner.gap();
    for (const [primary, listener] of this.listeners) {
      const known = this.hearings.get(primary);
      if (listener.hearing !== 'NOTHING' || !known) void listener.check();
      else if (nowMs - known.sinceMs >= RETRY_AFTER_MS) {
        known.sinceMs = nowMs;
        listener.close();
      }
    }
  }

  close(): void {
    this.isClosed = true;
    void this.renewListeners();
  }

  private async renewListeners(): Promise<void> {
    const { listeners, hearings } = this;
    const { deployment, host } = this.context;
    const primaries = new Set(this.isClosed ? [] : deployment.shards.map(({ primary }) => primary));
    for (const [primary, listener] of listeners) {
      if (primaries.has(primary) && !listener.isOutdated) continue;
      listeners.delete(primary);
      listener.close();
    }
    for (const primary of primaries) {
      if (primary.connection && !listeners.has(primary)) listeners.set(primary, this.listenTo(primary));
    }
    const following = [...listeners].map(async ([primary, listener]) => {
      await listener.follow();
      const { hearing } = listener;
      if (hearing && hearing !== hearings.get(primary)?.hearing) {
        hearings.set(primary, { hearing, sinceMs: host.runtime.monotonicMs() });
      }
    });
    await Promise.all(following);
  }

  private listenTo(primary: Node): PrimaryListener {
    const { host } = this.context;
    const sink: KeySink = { onKey: (kind, key) => this.onKey(primary, kind, key), onGap: () => this.joiner.gap() };
    const changedKeys = new ChangedKeys(this.context, sink);
    return new PrimaryListener(primary, host, sink, {
      isRecording: () => this.recorder !== undefined,
      onChanged: (key) => (isOwnKey(key) ? undefined : changedKeys.add(key)),
      onMessage: (topic, message) => this.onMessage(primary, topic, message),
    });
  }

  private onKey(primary: Node, kind: KeyEventKind, key: string | undefined): void {
    if (key === undefined) return;
    if (!isOwnKey(key)) this.joiner.event(primary, kind, key);
    else if (this.recorder && kind === 'EVICTED' && isTagKey(key)) this.evictedTags.add(key);
  }

  private onMessage(primary: Node, topic: Exclude<Topic, 'gap'>, message: Buffer): void {
    if (topic === 'traffic') this.standing.traffic(message);
    else if (topic === 'flush') this.joiner.flushed(primary, message.toString(), this.context.deployment.shards.length);
    else if (this.evictedTags.mayHaveAnyOf(message.toString())) this.gapForReaders();
    else if (this.recorder && !this.tellsCauses) void this.gapIfAnyEvicted();
  }

  /** Tracking does not tell an eviction from a delete, so any eviction may have been the tag's. */
  private readonly gapIfAnyEvicted = new Serial().shared(async () => {
    await this.context.deployment.poll();
    if (this.evictionCounts() !== this.evictionCountsAtStart) this.gapForReaders();
  });

  private evictionCounts(): string {
    return this.context.deployment.shards.map(({ primary }) => primary.info.number('evicted_keys')).join();
  }

  private gapForReaders(): void {
    this.evictedTags.clear();
    this.evictionCountsAtStart = this.evictionCounts();
    this.recorder?.gap();
  }

  /** A slot can move whole, with no notification of its keys. */
  private haveSlotsMoved(): boolean {
    const { deployment } = this.context;
    if (!deployment.isCluster) return false;
    const before = this.slotOwners;
    const ownerOf = (slot: number): Node | undefined => deployment.shardOf(slot)?.primary;
    if (before.length > 0 && before.every((owner, slot) => owner === ownerOf(slot))) return false;
    this.slotOwners = Array.from({ length: SLOT_COUNT }, (_, slot) => ownerOf(slot));
    return before.length > 0;
  }
}
