import type { Sliced } from '@ebbcache/commands';
import type { ChangeStream, Runtime, Store } from '@ebbcache/store';
import { type SenderHost, sendChanges } from './sender';

/** Of keys that have not been sent yet. Each round takes this much, or as much as the writers have added. */
const MIN_WALKED_BYTES = 64 * 1024;
/** Writers may get ahead of the target by what it takes in about this long, and then wait. */
const ROUND_MS = 100;
const MIN_LEAD_BYTES = 16 * 1024;
const MAX_LEAD_BYTES = 4 * 1024 * 1024;

/** Keeps a target in step with an embedded store, in rounds. Each sends what has changed since the last, and more keys. */
export class Mirror {
  sentBytes = 0;
  private leadBytes = MIN_LEAD_BYTES;
  private readonly lostKeys = new Set<string>();
  private readonly sender: SenderHost;

  constructor(
    private readonly stream: ChangeStream,
    target: Store,
    private readonly host: {
      readonly runtime: Runtime;
      afterFlush(): Promise<void>;
      /** `isBehind` has turned false. */
      onRoom(): void;
    },
  ) {
    this.sender = {
      target,
      flush: () => target.flush().then(host.afterFlush),
      onLost: (key) => this.lostKeys.add(key),
      nowMs: () => host.runtime.nowMs(),
    };
  }

  /** Writes must wait, or they could outrun the copy and fill the memory. */
  get isBehind(): boolean {
    return this.stream.changedBytes >= this.leadBytes;
  }

  /** True if the target now holds all that the store held when the round began. */
  *round(): Sliced<boolean> {
    const { stream, lostKeys } = this;
    const startMs = this.host.runtime.monotonicMs();
    for (const key of lostKeys) yield void stream.repeat(key);
    lostKeys.clear();
    const walkedBytes = Math.min(MAX_LEAD_BYTES, Math.max(MIN_WALKED_BYTES, stream.changedBytes));
    let hasMore = stream.step();
    while (hasMore && stream.waitingBytes - stream.changedBytes < walkedBytes) {
      yield;
      hasMore = stream.step();
    }
    const { waitingBytes, changedBytes } = stream;
    const changes = stream.take();
    this.host.onRoom();
    yield* sendChanges(this.sender, changes);
    this.sentBytes += waitingBytes;
    this.adjustLead(changedBytes, this.host.runtime.monotonicMs() - startMs);
    return !hasMore && lostKeys.size === 0;
  }

  /** What a byte costs depends on the link and on the commands, so it is measured. */
  private adjustLead(changedBytes: number, roundMs: number): void {
    if (roundMs > ROUND_MS) this.leadBytes = Math.max(MIN_LEAD_BYTES, (changedBytes * ROUND_MS) / roundMs);
    else if (changedBytes >= this.leadBytes) this.leadBytes *= 2;
    this.leadBytes = Math.min(MAX_LEAD_BYTES, this.leadBytes);
  }
}
