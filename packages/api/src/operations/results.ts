import { CacheError } from '@ebbcache/commands';
import { type ExecutionResult, type FormattedExecutionResult, GraphQLError, type GraphQLFormattedError } from 'graphql';
import { LIMITS } from '../limits/limits';
import { responseTooLarge } from '../limits/reply-budget';

/** GraphQL's own messages quote the offending value, which can be megabytes. */
const MAX_MESSAGE_LENGTH = 2000;

export type ReportFault = (fault: unknown) => void;

/** The one place that decides what a client sees of an error. A fault is reported, and shown without its details. */
export function formatError(error: unknown, reportFault: ReportFault): GraphQLFormattedError {
  let cause = error;
  while (cause instanceof GraphQLError && cause.originalError) cause = cause.originalError;
  const { locations, path, extensions } = error instanceof GraphQLError ? error : ({} as Partial<GraphQLError>);
  if (cause instanceof CacheError) {
    return { message: cause.message, locations, path, extensions: { code: cause.code, ...cause.details } };
  }
  if (cause instanceof GraphQLError) {
    const message = shortened((error as GraphQLError).message);
    return { message, locations, path, extensions: { code: extensions?.code ?? 'BAD_USER_INPUT' } };
  }
  reportFault(cause);
  return { message: 'Unexpected error.', locations, path, extensions: { code: 'INTERNAL_SERVER_ERROR' } };
}

export function formatResult(result: ExecutionResult, reportFault: ReportFault): FormattedExecutionResult {
  if (!result.errors) return result;
  return { data: result.data, errors: result.errors.map((error) => formatError(error, reportFault)) };
}

/** What is sent in place of a result that is over the limit. */
function oversizedResult(): FormattedExecutionResult {
  const { message, code } = responseTooLarge();
  return { data: null, errors: [{ message, extensions: { code } }] };
}

function isOversized(json: string): boolean {
  // A UTF-16 unit takes at most 3 bytes, so most results need no measuring.
  return json.length * 3 > LIMITS.responseBytes && Buffer.byteLength(json) > LIMITS.responseBytes;
}

export function serializeResult(result: FormattedExecutionResult): string {
  const json = JSON.stringify(result);
  return isOversized(json) ? JSON.stringify(oversizedResult()) : json;
}

function shortened(message: string): string {
  if (message.length <= MAX_MESSAGE_LENGTH) return message;
  // The reason comes last, after the value.
  return `${message.slice(0, MAX_MESSAGE_LENGTH / 2)} … ${message.slice(-MAX_MESSAGE_LENGTH / 2)}`;
}
