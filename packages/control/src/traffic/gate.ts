import { abandon, continueFrom, isSliced, type Outcome, type Sliced, type Step, settle } from '@ebbcache/commands';

const RELEASE_SLICE_MS = 1;

/** What the gate needs to know of a command. */
export interface Passage {
  readonly writes: boolean;
  /** None, for a write: it may change any key. */
  keys(): string[];
}

interface Waiter {
  readonly writes: boolean;
  begin(): void;
}

/**
 * Holds commands back, and then begins them in the order in which they came, as a connection's pipelined writes need. A
 * read passes the writes that wait, unless one of them may change what it reads.
 */
export class Gate {
  private isShutTo: ((writes: boolean) => boolean) | undefined;
  private readonly waiters = new Set<Waiter>();
  /** How many waiting writes name each key, or under `undefined` none. */
  private readonly writesByKey = new Map<string | undefined, number>();
  private isReleaseDue = false;

  constructor(private readonly monotonicMs: () => number) {}

  /** While false, every command passes. */
  get isInUse(): boolean {
    return this.isShutTo !== undefined || this.waiters.size > 0;
  }

  /** The rule is asked at each command. Call this again when its answer may have turned to false. */
  shutWhile(rule: ((writes: boolean) => boolean) | undefined): void {
    this.isShutTo = rule;
    this.requestRelease();
  }

  pass<T>(passage: Passage, run: () => Outcome<T>): Outcome<T> {
    return this.mustWait(passage) ? this.wait(passage, run) : run();
  }

  private mustWait({ writes, keys }: Passage): boolean {
    if (this.isShutTo?.(writes)) return true;
    if (this.waiters.size === 0) return false;
    return writes || [undefined, ...keys()].some((key) => this.writesByKey.has(key));
  }

  private *wait<T>({ writes, keys }: Passage, run: () => Outcome<T>): Sliced<T> {
    const named = writes ? keys() : [];
    const written = writes && named.length === 0 ? [undefined] : named;
    let work: Sliced<T> | undefined;
    let leave = (): void => undefined;
    const firstStep = new Promise<Step<T>>((resolve, reject) => {
      // Its first step runs here and now. Its own task would run it only when the scheduler chose to.
      const begin = (): void => {
        leave();
        try {
          const outcome = run();
          work = isSliced(outcome) ? outcome : settle(outcome);
          const step = work.next();
          if (!step.done) step.value?.catch(() => undefined);
          resolve(step);
        } catch (error) {
          reject(error);
        }
      };
      leave = this.enqueue({ writes, begin }, written);
    });
    try {
      const step = (yield firstStep) as Step<T>;
      return yield* continueFrom(work as Sliced<T>, step);
    } finally {
      leave();
      if (work) abandon(work);
    }
  }

  private enqueue(waiter: Waiter, keys: readonly (string | undefined)[]): () => void {
    const count = (by: number): void => {
      for (const key of keys) {
        const total = (this.writesByKey.get(key) ?? 0) + by;
        if (total > 0) this.writesByKey.set(key, total);
        else this.writesByKey.delete(key);
      }
    };
    this.waiters.add(waiter);
    count(1);
    this.requestRelease();
    return () => {
      if (this.waiters.delete(waiter)) count(-1);
    };
  }

  private requestRelease(): void {
    if (this.isReleaseDue || this.waiters.size === 0) return;
    this.isReleaseDue = true;
    setImmediate(this.releaseSome);
  }

  private readonly releaseSome = (): void => {
    this.isReleaseDue = false;
    const untilMs = this.monotonicMs() + RELEASE_SLICE_MS;
    for (const { writes, begin } of this.waiters) {
      if (this.isShutTo?.(writes)) return;
      begin();
      if (this.monotonicMs() >= untilMs) break;
    }
    this.requestRelease();
  };
}
