/** In the message, as that is what crosses from the database's thread. */
export const COMMIT_UNCONFIRMED = 'the commit was not confirmed';

/** An error of one line that says what failed and why. */
export function failure(what: string, cause: unknown): Error {
  return new Error(`${what}: ${reasonOf(cause)}`, { cause });
}

export function reasonOf(cause: unknown): string {
  // A host with several addresses fails with an error for each, and no message.
  const first: unknown = cause instanceof AggregateError ? cause.errors[0] : cause;
  const message = first instanceof Error ? first.message : String(first);
  // Prisma opens with the call that failed, and gives the reason last.
  return message.trim().split('\n').at(-1) ?? '';
}
