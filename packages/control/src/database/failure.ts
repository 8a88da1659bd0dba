/** An error of one line that says what failed and why. */
export function failure(what: string, cause: unknown): Error {
  const message = cause instanceof Error ? cause.message : String(cause);
  // Prisma opens with the call that failed, and gives the reason last.
  const reason = message.trim().split('\n').at(-1);
  return new Error(`${what}: ${reason}`, { cause });
}
