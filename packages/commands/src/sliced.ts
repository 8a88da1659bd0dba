/**
 * Work that may take long, as a generator. A bare `yield` marks a place where other callers may be served, and should
 * come about every millisecond of work. Yielding a promise waits for it. Work that is abandoned has its `finally`
 * blocks run.
 */
export type Sliced<T> = Generator<Promise<unknown> | undefined, T, unknown>;

/** A result that is there at once comes bare, so that the hot path makes no promise. */
export type Answer<T> = T | Promise<T>;

export type Outcome<T> = Answer<T> | Sliced<T>;

export type Cancel = () => void;

/** What a subscription reads from. Nothing queues for a slow reader, as an item is made when it is asked for. */
export interface Feed<T> {
  /** Waits for the next item. Undefined once there is no more. */
  next(): Sliced<T | undefined>;
  /** For a feed of states: the last item could not be sent, so what it told of comes again, a little later. */
  readonly putBack?: (() => void) | undefined;
  /** Also ends a wait in `next`. It may be called twice. */
  close(): void;
}

export function isSliced<T>(outcome: Outcome<T>): outcome is Sliced<T> {
  return typeof outcome === 'object' && (outcome as Sliced<T> | null)?.[Symbol.toStringTag as never] === 'Generator';
}

/** `yield* settle(outcome)` is to sliced work what `await` is to an async function. */
export function* settle<T>(outcome: Outcome<T>): Sliced<T> {
  if (isSliced(outcome)) return yield* outcome;
  return outcome instanceof Promise ? ((yield outcome) as T) : outcome;
}

export function mapAnswer<T, U>(answer: Answer<T>, map: (value: T) => U): Answer<U> {
  return answer instanceof Promise ? answer.then(map) : map(answer);
}

export function mapOutcome<T, U>(outcome: Outcome<T>, map: (value: T) => U): Outcome<U> {
  return isSliced(outcome) ? mapSliced(outcome, map) : mapAnswer(outcome, map);
}

function* mapSliced<T, U>(work: Sliced<T>, map: (value: T) => U): Sliced<U> {
  return map(yield* work);
}

/** Calls `before` ahead of each step of the work and `after` behind it. If either throws, the work is abandoned. */
export function* guardSteps<T>(work: Sliced<T>, before: () => void, after?: () => void): Sliced<T> {
  let advance = (): ReturnType<Sliced<T>['next']> => work.next();
  try {
    for (;;) {
      before();
      const step = advance();
      after?.();
      if (step.done) return step.value;
      try {
        const value = yield step.value;
        advance = () => work.next(value);
      } catch (error) {
        advance = () => work.throw(error);
      }
    }
  } finally {
    // Nobody reads the value, and work that has ended ignores the call.
    work.return(undefined as T);
  }
}

/** Makes way for nobody, so it is for where no other caller waits. */
export function runToEnd<T>(outcome: Outcome<T>): Answer<T> {
  return isSliced(outcome) ? resume(outcome, outcome.next()) : outcome;
}

function resume<T>(work: Sliced<T>, from: Step<T>): Answer<T> {
  let step = from;
  while (!step.done && !step.value) step = work.next();
  if (step.done) return step.value;
  return (step.value as Promise<unknown>).then(
    (value) => resume(work, work.next(value)),
    (error) => resume(work, work.throw(error)),
  );
}

export type Step<T> = ReturnType<Sliced<T>['next']>;

/** Runs the work up to its end or its first wait, and returns that step. `beforeStep` may throw, to stop there. */
export function* untilWaiting<T>(work: Sliced<T>, beforeStep?: () => void): Sliced<Step<T>> {
  for (;;) {
    beforeStep?.();
    const step = work.next();
    if (step.done || step.value) return step;
    yield;
  }
}

/** As `yield* work`, for work that has got as far as this step. `beforeStep` may throw, to abandon it. */
export function* continueFrom<T>(work: Sliced<T>, from: Step<T>, beforeStep?: () => void): Sliced<T> {
  try {
    let step = from;
    while (!step.done) {
      let input: unknown;
      try {
        input = yield step.value;
      } catch (error) {
        step = work.throw(error);
        continue;
      }
      beforeStep?.();
      step = work.next(input);
    }
    return step.value;
  } finally {
    abandon(work);
  }
}

/** Runs its `finally` blocks. */
export function abandon(work: Sliced<unknown>): void {
  work.return(undefined);
}
