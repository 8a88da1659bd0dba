import type { KeyspaceView } from '@ebbcache/engine';
import type { Job, Step } from './scheduler';

/** Long enough for what follows a command, such as the log's sync, to be done on time. */
const BUSY_FOR_MS = 2000;
const IDLE_INTERVAL_MS = 20_000;
/** A snapshot, or another try at a failed write, falls due with no command. */
const IDLE_INTERVAL_WITH_FILES_MS = 1000;

/** A namespace's background work. It rests while nothing changes and no key can be due, so that idle ones cost little. */
export class Upkeep implements Job {
  private readonly idleIntervalMs: number;
  private ops = -1;
  private usedBytes = 0;
  private busyAtMs = 0;
  private ranAtMs = 0;

  constructor(
    private readonly keyspace: KeyspaceView,
    readonly steps: readonly Step[],
    writesFiles: boolean,
  ) {
    this.idleIntervalMs = writesFiles ? IDLE_INTERVAL_WITH_FILES_MS : IDLE_INTERVAL_MS;
  }

  isDue(nowMs: number): boolean {
    const { activity, usedBytes, deadlineFloorMs, leases } = this.keyspace;
    const hasChanged = activity.counters.ops !== this.ops || usedBytes !== this.usedBytes;
    if (hasChanged || nowMs > deadlineFloorMs || leases.usedBytes > 0) this.busyAtMs = nowMs;
    this.ops = activity.counters.ops;
    this.usedBytes = usedBytes;
    if (nowMs - this.busyAtMs > BUSY_FOR_MS && Math.abs(nowMs - this.ranAtMs) < this.idleIntervalMs) return false;
    this.ranAtMs = nowMs;
    return true;
  }
}
