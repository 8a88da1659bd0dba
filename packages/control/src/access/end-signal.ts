import type { Cancel } from '@ebbcache/commands';

/** Something that ends once. Unlike an AbortSignal's, its listeners come and go in O(1), however many there are. */
export class EndSignal {
  isOver = false;
  /** Made on first use, as most operations end with none. */
  private listeners: Set<() => void> | undefined;

  /** Never calls back if it is over already. */
  onEnd(listener: () => void): Cancel {
    // A wrapper of its own, so that one function may listen twice.
    const entry = (): void => listener();
    this.listeners ??= new Set();
    this.listeners.add(entry);
    return () => this.listeners?.delete(entry);
  }

  end(): void {
    if (this.isOver) return;
    this.isOver = true;
    if (this.listeners) for (const listener of this.listeners) listener();
    this.listeners = undefined;
  }
}
