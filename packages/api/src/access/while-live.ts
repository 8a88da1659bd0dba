import type { Lifetime } from '@ebbcache/control';

/** Ends the stream with the credential. One empty item comes last then, whose resolver tells the client why. */
export function whileLive(source: AsyncIterableIterator<unknown>, lifetime: Lifetime): AsyncIterableIterator<unknown> {
  const done: IteratorReturnResult<undefined> = { done: true, value: undefined };
  const stopWatching = lifetime.onEnd(() => source.return?.());
  let isOver = false;
  const finish = (): void => {
    isOver = true;
    stopWatching();
    source.return?.();
  };
  return {
    [Symbol.asyncIterator]() {
      return this;
    },
    async next() {
      const step = isOver ? done : await source.next();
      if (isOver) return done;
      if (step.done || lifetime.isOver) finish();
      return lifetime.isOver ? { done: false, value: undefined } : step;
    },
    async return() {
      finish();
      return done;
    },
  };
}
