import type { Cancel, KeyEventKind } from '@ebbcache/commands';
import type { EventSink } from '../../events/event-source';
import type { Runtime } from '../../runtime';

const MAX_WAIT_MS = 2000;
const MAX_HELD_EVENTS = 10_000;
const MAX_HELD_CHARACTERS = 1024 * 1024;

interface Flush {
  readonly id: string;
  readonly flushedPrimaries: Set<object>;
  readonly held: [kind: KeyEventKind, key: string, atMs: number][];
  heldCharacters: number;
  readonly cancelTimeout: Cancel;
}

/**
 * A flush is one event, but each primary tells of its own part. What follows that part is held until the last primary
 * has told, so that no event lands on the wrong side of FLUSHED. A flush that stays partial is a gap.
 */
export class FlushJoiner {
  private flush: Flush | undefined;

  constructor(
    private readonly sink: EventSink,
    private readonly runtime: Runtime,
  ) {}

  event(primary: object, kind: KeyEventKind, key: string): void {
    const { flush } = this;
    const atMs = this.runtime.nowMs();
    if (!flush?.flushedPrimaries.has(primary)) {
      this.sink.event(kind, key, atMs);
      return;
    }
    flush.held.push([kind, key, atMs]);
    flush.heldCharacters += key.length;
    if (flush.held.length > MAX_HELD_EVENTS || flush.heldCharacters > MAX_HELD_CHARACTERS) this.gap();
  }

  flushed(primary: object, id: string, primaryCount: number): void {
    if (this.flush && this.flush.id !== id) this.gap();
    this.flush ??= {
      id,
      flushedPrimaries: new Set(),
      held: [],
      heldCharacters: 0,
      cancelTimeout: this.runtime.after(MAX_WAIT_MS, () => this.gap()),
    };
    const { flushedPrimaries, held } = this.flush;
    if (flushedPrimaries.add(primary).size < primaryCount) return;
    this.forget();
    this.sink.event('FLUSHED', null, this.runtime.nowMs());
    for (const event of held) this.sink.event(...event);
  }

  gap(): void {
    this.forget();
    this.sink.gap();
  }

  private forget(): void {
    this.flush?.cancelTimeout();
    this.flush = undefined;
  }
}
