import { CacheError } from '@ebbcache/commands';
import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import { locationsOf } from './documents/locations';

/** GraphQL's own messages quote the offending value, which can be megabytes. */
const MAX_MESSAGE_LENGTH = 2000;

export type ReportFault = (fault: unknown) => void;

/** A request is refused as a whole, as for variables that do not fit their types. Nothing of it ran. */
export class RequestErrors extends Error {
  constructor(readonly errors: readonly GraphQLError[]) {
    super('The request is refused.');
  }
}

type Place = Pick<GraphQLFormattedError, 'locations' | 'path'>;

/** The one place that decides what a client sees of an error. A fault is reported, and shown without its details. */
export function formatError(error: unknown, reportFault: ReportFault, place?: Place): GraphQLFormattedError {
  let cause = error;
  while (cause instanceof GraphQLError && cause.originalError) cause = cause.originalError;
  const { locations, path } = place ?? placeOf(error);
  if (cause instanceof CacheError) {
    return { message: cause.message, locations, path, extensions: { code: cause.code, ...cause.details } };
  }
  if (cause instanceof GraphQLError) {
    const { message, extensions } = error as GraphQLError;
    return { message: shortened(message), locations, path, extensions: { code: extensions.code ?? 'BAD_USER_INPUT' } };
  }
  reportFault(cause);
  return { message: 'Unexpected error.', locations, path, extensions: { code: 'INTERNAL_SERVER_ERROR' } };
}

/** The answer to a request of which nothing ran. */
export function errorsAsJson(errors: readonly unknown[], reportFault: ReportFault): string {
  return JSON.stringify({ errors: errors.map((error) => formatError(error, reportFault)) });
}

function placeOf(error: unknown): Place {
  return error instanceof GraphQLError ? { locations: locationsOf(error), path: error.path } : {};
}

function shortened(message: string): string {
  if (message.length <= MAX_MESSAGE_LENGTH) return message;
  // The reason comes last, after the value.
  return `${message.slice(0, MAX_MESSAGE_LENGTH / 2)} … ${message.slice(-MAX_MESSAGE_LENGTH / 2)}`;
}
