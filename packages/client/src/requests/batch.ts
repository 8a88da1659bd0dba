import type { ErrorCode } from '../errors.js';
import { type Answer, errorOf, type ServerError } from './answer.js';
import { aliasOf, type Field, requestBody } from './document.js';
import type { Http } from './http.js';

/** One field, or the fields of an atomic operation. */
export type Work = Field | { atomic: readonly Field[] };

export const isAtomic = (work: Work) => 'atomic' in work;

export interface Call {
  work: Work;
  /** True once it is answered or has timed out. */
  isSettled?: boolean;
  /** True while the server may have run it. */
  isSent?: boolean;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** What one call's arguments can make the server say of a whole request, before it runs any of it. */
const REFUSALS: (ErrorCode | undefined)[] = ['BAD_USER_INPUT', 'TOO_LARGE', 'GRAPHQL_VALIDATION_FAILED'];

/** Sends calls as one request, and settles each by its own outcome. It never rejects. */
export async function sendBatch(http: Http, batch: Call[], isWrite: boolean, timeoutMs: number): Promise<void> {
  const calls = batch.filter((call) => !call.isSettled);
  if (calls.length === 0) return;
  const [{ work }] = calls;
  const operation = isWrite ? 'mutation' : 'query';
  const again: Call[] = [];
  try {
    for (const call of calls) call.isSent = true;
    if (isAtomic(work)) {
      // It is alone in its batch. Its caller reads the whole answer, and no part of it is ever sent again.
      return calls[0].resolve(await http.post(requestBody(operation, work.atomic, '@atomic'), isWrite, timeoutMs));
    }
    const fields = calls.map((call) => call.work as Field);
    const answer = await http.post(requestBody(operation, fields), isWrite, timeoutMs);
    for (const [index, call] of calls.entries()) {
      const alias = aliasOf(index);
      const error = answer.errors?.find(({ path }) => !answer.data || path?.[0] === alias);
      if (!error) call.resolve(answer.data?.[alias]);
      else if (calls.length > 1 && mayBeAnothersFault(error, answer, isWrite)) {
        call.isSent = false;
        again.push(call);
      } else call.reject(errorOf(error, answer, isWrite));
    }
  } catch (error) {
    for (const call of calls) call.reject(error);
  }
  // Halving finds the call at fault, and keeps the order of the rest.
  const half = Math.ceil(again.length / 2);
  await sendBatch(http, again.slice(0, half), isWrite, timeoutMs);
  await sendBatch(http, again.slice(half), isWrite, timeoutMs);
}

function mayBeAnothersFault({ extensions }: ServerError, answer: Answer, isWrite: boolean): boolean {
  if (answer.data === undefined) return REFUSALS.includes(extensions?.code);
  // Reads share one limit on the size of their reply.
  return !isWrite && extensions?.code === 'TOO_LARGE';
}
