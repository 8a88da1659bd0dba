/** At some 10 µs an event, these take about 1.5% of a core. */
const EVENTS_PER_MS = 1.5;
/** Where it comes to more, a few percent of what serving the commands costs. */
const EVENTS_PER_COMMAND = 1 / 16;
const MAX_SAVED_EVENTS = 20_000;
const RESERVED_FOR_FIRST_EVENTS = 2000;

/** How many sampled events the what-ifs of all namespaces together may play. It counts events, so a run repeats. */
export class WhatIfBudget {
  private events = MAX_SAVED_EVENTS;
  private readonly waiting = new Set<object>();
  private lastMs: number | undefined;

  earn(commands: number, nowMs: number): void {
    const passedMs = Math.max(0, nowMs - (this.lastMs ?? nowMs));
    const earned = Math.max(passedMs * EVENTS_PER_MS, commands * EVENTS_PER_COMMAND);
    this.events = Math.min(MAX_SAVED_EVENTS, this.events + earned);
    this.lastMs = nowMs;
  }

  /** While events are scarce, whoever was refused first goes first, so that a busy namespace starves no quiet one. */
  admits(asker: object): boolean {
    const [first] = this.waiting.add(asker);
    return this.events > (first === asker ? 0 : RESERVED_FOR_FIRST_EVENTS) && this.waiting.delete(asker);
  }

  withdraw(asker: object): void {
    this.waiting.delete(asker);
  }

  /** It may go into debt. */
  spend(events: number): void {
    this.events -= events;
  }
}
