import { setImmediate } from 'node:timers/promises';
import { type Runtime, Serial } from '@ebbcache/store';

const SLICE_MS = 20;

/**
 * Each root field is bounded, but a request may have a thousand. Once one has run for a slice of time, its remaining
 * fields take turns with other clients.
 */
export class Pace {
  private fieldCount = 0;
  private turns: Serial | undefined;

  constructor(
    private readonly runtime: Runtime,
    private sliceStartMs: number,
  ) {}

  /** Call once for each root field. If false, the field must go through `later`. */
  mayRunNow(): boolean {
    return this.fieldCount++ === 0 || (!this.turns && !this.isSliceOver);
  }

  async later(field: () => unknown): Promise<unknown> {
    this.turns ??= new Serial();
    // In a list, so that a field which waits for a backend does not hold up the next.
    const [outcome] = await this.turns.run(async () => {
      if (this.isSliceOver) {
        await setImmediate();
        this.sliceStartMs = this.runtime.monotonicMs();
      }
      return [field()];
    });
    return outcome;
  }

  private get isSliceOver(): boolean {
    return this.runtime.monotonicMs() - this.sliceStartMs > SLICE_MS;
  }
}
