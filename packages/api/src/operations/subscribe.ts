import { createSourceEventStream, type ExecutionArgs, type ExecutionResult, execute } from 'graphql';
import { Turn } from '../schema/turns';

export type Results = AsyncIterableIterator<ExecutionResult>;

/**
 * As graphql-js's `subscribe`, but subscribers who ask the same of the same turn get the very same result. So a
 * thousand of them cost one execution, and a transport can serialise it once.
 */
export async function subscribeSharing(args: ExecutionArgs, query: string): Promise<Results | ExecutionResult> {
  const stream = await createSourceEventStream(args);
  if (!(Symbol.asyncIterator in stream)) return stream;
  const events = stream[Symbol.asyncIterator]();
  const question = JSON.stringify([query, args.operationName, args.variableValues]);

  function resultOf(event: unknown): ExecutionResult | Promise<ExecutionResult> {
    if (!(event instanceof Turn)) return execute({ ...args, rootValue: event });
    const result = event.results.get(question) ?? execute({ ...args, rootValue: event });
    // An error at once may be this subscriber's own, such as the end of its credential.
    if (result instanceof Promise || !result.errors) event.results.set(question, result);
    return result;
  }

  const results: Results = {
    [Symbol.asyncIterator]: () => results,
    async next() {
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
