import { createSourceEventStream, type ExecutionArgs, type ExecutionResult, execute, locatedError } from 'graphql';
import type { Context } from '../context';
import { LIMITS, tooLarge } from '../limits/limits';
import { Turn } from '../schema/turns';

export type Results = AsyncIterableIterator<ExecutionResult>;

/**
 * As graphql-js's `subscribe`, but subscribers who ask the same of the same turn get the very same result. So a
 * thousand of them cost one execution, and a transport can serialise it once.
 */
export async function subscribeSharing(args: ExecutionArgs, query: string): Promise<Results | ExecutionResult> {
  const question = questionOf(args, query);
  if (question === undefined) {
    const refusal = tooLarge(
      `A subscription, with its variables, takes at most ${LIMITS.subscriptionBytes} bytes (64 KiB).`,
    );
    return { errors: [locatedError(refusal, undefined)] };
  }
  const { budget } = args.contextValue as Context;
  const stream = await createSourceEventStream(args);
  if (!(Symbol.asyncIterator in stream)) return stream;
  const events = stream[Symbol.asyncIterator]();

  const resultOf = (event: unknown): ExecutionResult | Promise<ExecutionResult> => {
    if (!(event instanceof Turn)) return execute({ ...args, rootValue: event });
    const result = event.results.get(question) ?? execute({ ...args, rootValue: event });
    // An error at once may be this subscriber's own, such as the end of its credential.
    if (result instanceof Promise || !result.errors) event.results.set(question, result);
    return result;
  };

  const results: Results = {
    [Symbol.asyncIterator]: () => results,
    async next() {
      // Each item is a response of its own, and the last has been handed over.
      budget.restart();
      const step = await events.next();
      return step.done ? step : { done: false, value: await resultOf(step.value) };
    },
    async return() {
      await events.return?.();
      return { done: true, value: undefined };
    },
  };
  return results;
}

/** All that a subscription holds of its request for as long as it lives. Undefined if that is too much. */
function questionOf({ operationName, variableValues }: ExecutionArgs, query: string): string | undefined {
  try {
    const question = JSON.stringify([query, operationName, variableValues]);
    return question.length <= LIMITS.subscriptionBytes ? question : undefined;
  } catch {
    // Nested too deeply.
    return undefined;
  }
}
