import type { Cancel, KeyEventKind } from '@ebbcache/commands';

/** Is told what happened to the keys, in order. */
export interface EventSink {
  /** The key is null for FLUSHED. */
  event(kind: KeyEventKind, key: string | null, atMs: number): void;
  /** Something may have happened that was not told. */
  gap(): void;
}

/** A driver's part of key events. */
export interface EventSource {
  /** At most one sink at a time. */
  record(sink: EventSink): Cancel;
  /** For a source that takes time to start: resolves once the sink will be told of all that follows. Never rejects. */
  ready?(): Promise<void>;
}
