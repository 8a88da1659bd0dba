import { CacheError } from '@ebbcache/commands';

const MAX_REPLY_LENGTH = 200;

/** The backend answered with an error, so the command's fate is known. */
export class BackendReplyError extends CacheError {
  constructor(
    backendName: string,
    readonly reply: string,
  ) {
    super('BACKEND_UNAVAILABLE', `The backend "${backendName}" refused the command: ${reply}`);
  }
}

/** Whether the backend's ACL keeps its user from a key that the command names. */
export function isKeyDenied(error: unknown): boolean {
  return error instanceof BackendReplyError && /^NOPERM.* to access /.test(error.reply);
}

/** The remedy for what an ACL denies. The user's name stays out, as all of the URL does. */
export function howToAllow(rules: readonly string[]): string {
  return `Run "ACL SETUSER <user> ${rules.join(' ')}" on every node`;
}

export function unavailable(backendName: string, reason: string): CacheError {
  return new CacheError('BACKEND_UNAVAILABLE', `The backend "${backendName}" is unavailable: ${reason}.`);
}

export function connectionLost(backendName: string, reason = 'the connection was closed'): CacheError {
  return unavailable(backendName, `${reason}, so a write in flight may or may not have been applied`);
}

export function unsupported(what: string, reason: string): CacheError {
  return new CacheError('UNSUPPORTED', `A namespace on Valkey or Redis has no ${what}: ${reason}.`);
}

export function errorFromReply(backendName: string, reply: string): CacheError {
  if (reply.startsWith('WRONGTYPE')) {
    return new CacheError('WRONG_TYPE', 'The key holds another type than this command needs.');
  }
  if (reply.startsWith('OOM')) {
    const reason = 'the backend is full, and its policy finds no key to evict';
    return new CacheError('OUT_OF_MEMORY', `OOM command not allowed when used memory > 'maxmemory': ${reason}.`);
  }
  return new BackendReplyError(
    backendName,
    reply.replace(/, with args beginning with.*/s, '').slice(0, MAX_REPLY_LENGTH),
  );
}
