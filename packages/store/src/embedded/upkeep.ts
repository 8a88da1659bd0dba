import type { Keyspace } from '@ebbcache/engine';
import type { Job, Step } from './scheduler';

/** Long enough for what follows a command, such as the log's sync, to be done on time. */
const BUSY_FOR_MS = 2000;
const IDLE_INTERVAL_MS = 1000;

/** A namespace's background work. It rests while there is no command and no key can be due, so that idle ones cost little. */
export class Upkeep implements Job {
  private ops = -1;
  private busyAtMs = 0;
  private ranAtMs = 0;

  constructor(
    private readonly keyspace: Keyspace,
    readonly steps: readonly Step[],
  ) {}

  isDue(nowMs: number): boolean {
    const { activity, deadlineFloorMs, leases } = this.keyspace;
    if (activity.counters.ops !== this.ops || nowMs > deadlineFloorMs || leases.usedBytes > 0) this.busyAtMs = nowMs;
    this.ops = activity.counters.ops;
    if (nowMs - this.busyAtMs > BUSY_FOR_MS && Math.abs(nowMs - this.ranAtMs) < IDLE_INTERVAL_MS) return false;
    this.ranAtMs = nowMs;
    return true;
  }
}
