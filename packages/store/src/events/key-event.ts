import type { Prefixes } from '@ebbcache/engine';

export const KEY_EVENT_KINDS = ['WRITTEN', 'DELETED', 'EXPIRED', 'EVICTED', 'INVALIDATED', 'FLUSHED'] as const;

export type KeyEventKind = (typeof KEY_EVENT_KINDS)[number];

export interface KeyEvent {
  readonly kind: KeyEventKind;
  /** Null for FLUSHED. */
  readonly key: string | null;
  readonly atMs: number;
}

export interface KeyEventBatch {
  events: KeyEvent[];
  /** Opaque. */
  cursor: string;
  /** Events before this batch were lost. */
  gap: boolean;
}

export interface KeyEventFilter {
  pattern: string;
  prefixes: Prefixes;
  /** Omitted, all. */
  kinds?: readonly KeyEventKind[] | null;
  /** The cursor of a batch. Omitted, the events start now. */
  after?: string | null;
}
