import type { Runtime } from '../../src';

/** A clock and timers that move only when told to. */
export class TestRuntime implements Runtime {
  private elapsedMs = 0;
  private readonly timers = new Set<{ atMs: number; callback: () => void }>();

  nowMs = () => Date.UTC(2030, 0, 1) + Math.floor(this.elapsedMs);
  monotonicMs = () => this.elapsedMs;

  get pendingTimers() {
    return this.timers.size;
  }

  after(delayMs: number, callback: () => void) {
    const timer = { atMs: this.elapsedMs + delayMs, callback };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  /** As the end of a process does. */
  dropTimers() {
    this.timers.clear();
  }

  /** Time that passes inside a callback. */
  spend(ms: number) {
    this.elapsedMs += ms;
  }

  /** Fires each timer that falls due, in order. */
  advance(ms: number) {
    const untilMs = this.elapsedMs + ms;
    for (;;) {
      const [next] = [...this.timers].sort((a, b) => a.atMs - b.atMs);
      if (!next || next.atMs > untilMs) break;
      this.timers.delete(next);
      this.elapsedMs = Math.max(this.elapsedMs, next.atMs);
      next.callback();
    }
    this.elapsedMs = Math.max(this.elapsedMs, untilMs);
  }
}
