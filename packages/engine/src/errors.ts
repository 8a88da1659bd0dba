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
    super(message);
  }
}

export function badInput(message: string): CacheError {
  return new CacheError('BAD_USER_INPUT', message);
}
