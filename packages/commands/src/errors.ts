export type ErrorCode =
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'NAMESPACE_NOT_FOUND'
  | 'NAMESPACE_EXISTS'
  | 'BAD_USER_INPUT'
  | 'WRONG_TYPE'
  | 'NOT_AN_INTEGER'
  | 'OUT_OF_MEMORY'
  | 'TOO_LARGE'
  | 'RATE_LIMITED'
  | 'STORAGE_FAILED'
  | 'BACKEND_UNAVAILABLE'
  | 'UNSUPPORTED';

/** A refusal whose code and message are meant for the caller. Any other error is a fault, and is masked. */
export class CacheError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details?: Readonly<Record<string, string | number>>,
  ) {
    // Nobody reads its stack, and taking one costs more than most commands.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export function badInput(message: string): CacheError {
  return new CacheError('BAD_USER_INPUT', message);
}

export function tooLarge(message: string): CacheError {
  return new CacheError('TOO_LARGE', message);
}

export function notAnInteger(): CacheError {
  return new CacheError('NOT_AN_INTEGER', 'The value is not a plain decimal integer within ±(2^53 − 1).');
}

export function scoreOutOfRange(): CacheError {
  return badInput('The score would not be a finite number.');
}

export function countOutOfRange(): CacheError {
  return new CacheError('NOT_AN_INTEGER', 'The result would be outside ±(2^53 − 1).');
}
