import type { Duplex } from 'node:stream';
import { LIMITS } from '@ebbcache/api';
import type { Credential, Credentials } from '@ebbcache/control';

/** Knows which connections have shown a credential, and bounds those that have not. */
export class Admissions {
  /** Oldest first. */
  private readonly strangers = new Set<Duplex>();
  private readonly lastShown = new WeakMap<Duplex, { authorization: string; credential: Credential }>();

  constructor(private readonly credentials: Credentials) {}

  /** In a flood the oldest stranger makes way, so a client that shows its credential promptly still gets in. */
  add(connection: Duplex): void {
    this.strangers.add(connection);
    connection.once('close', () => this.strangers.delete(connection));
    if (this.strangers.size <= LIMITS.connectionsBeforeCredential) return;
    const [oldest] = this.strangers;
    this.strangers.delete(oldest);
    oldest.destroy();
  }

  /** A connection mostly sends the same header each time, which then needs no hashing. */
  authenticate(connection: Duplex, authorization: unknown): Credential | undefined {
    if (typeof authorization !== 'string') return undefined;
    const last = this.lastShown.get(connection);
    if (last && isSameSecret(last.authorization, authorization) && !last.credential.facts.lifetime.isOver) {
      return last.credential;
    }
    const credential = this.credentials.authenticate(authorization);
    if (!credential) return undefined;
    this.lastShown.set(connection, { authorization, credential });
    this.strangers.delete(connection);
    return credential;
  }
}

/** In a time that tells nothing of where they differ, as a proxy sends many callers down one connection. */
function isSameSecret(known: string, given: string): boolean {
  if (known.length !== given.length) return false;
  let difference = 0;
  for (let index = 0; index < known.length; index++) difference |= known.charCodeAt(index) ^ given.charCodeAt(index);
  return difference === 0;
}
