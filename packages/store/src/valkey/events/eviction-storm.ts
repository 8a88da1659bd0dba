import type { Runtime } from '../../runtime';

const MAX_EVICTIONS = 5000;
const SPAN_MS = 250;
const REST_MS = 2000;

/**
 * Word of an eviction counts against `maxmemory` until it is sent, and can be as large as the key was. So a listener that
 * falls behind a mass eviction, as after a lowered limit, makes the primary evict more, up to everything. It must leave.
 */
export class EvictionStorm {
  private spanStartMs = Number.NEGATIVE_INFINITY;
  private count = 0;
  private restUntilMs = Number.NEGATIVE_INFINITY;

  constructor(private readonly runtime: Runtime) {}

  get isRaging(): boolean {
    return this.runtime.monotonicMs() < this.restUntilMs;
  }

  /** True if this one makes a storm. */
  noteEviction(): boolean {
    const nowMs = this.runtime.monotonicMs();
    if (nowMs - this.spanStartMs > SPAN_MS) [this.spanStartMs, this.count] = [nowMs, 0];
    if (++this.count <= MAX_EVICTIONS) return false;
    this.restUntilMs = nowMs + REST_MS;
    return true;
  }
}
