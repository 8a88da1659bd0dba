import { CacheError, type Caller } from '@ebbcache/commands';
import type { Allowance, Decode, Reply, Words } from '../transport/call';
import type { Route, Router } from '../transport/router';

/** Below this, a second round trip costs more than the room that is saved. */
export const MIN_SHARE_BYTES = 256;
export const MAX_LIGHT_BYTES = 16 * 1024;
/** Data that outgrows this many exact allowances is being changed, and gets a generous one. */
const EXACT_ATTEMPTS = 3;
const MAX_ATTEMPTS = 12;

/** What a script may answer with before its size is known. It is never more than the caller's reply has room for. */
export interface Offer {
  readonly bytes: number;
  /** Whether it shrinks to its share of a busy connection's window. */
  readonly isGuess: boolean;
  readonly isHeavy: boolean;
}

/**
 * Runs one command's scripts within allowances, and charges what they answer to the caller's reply. A script that needs
 * more than was offered answers with a bare number of bytes. Those are reserved, and only then is it run again.
 */
export class BoundedReader {
  /** Reserved, and not yet fetched. */
  private creditBytes = 0;
  private spentBytes = 0;

  constructor(
    private readonly router: Router,
    readonly route: Route,
    readonly caller: Caller,
  ) {}

  get roomBytes(): number {
    return this.creditBytes + this.caller.reply.roomBytes;
  }

  /** `knownBytes` is what the script is already known to need. */
  read<T>(words: Words, offer: Offer, decode: Decode<T | Promise<T>>, knownBytes = 0): Promise<T> {
    return this.attempt(words, offer, decode, this.reserve(knownBytes), 1);
  }

  /** For a script that removes what it answers with. Its allowance is reserved first, so its answer is never refused. */
  remove<T>(words: Words, firstBytes: number, decode: Decode<T>): Promise<T> {
    const reservedBytes = this.reserve(Math.min(firstBytes, this.roomBytes));
    return this.attempt(words, { bytes: 0, isGuess: false, isHeavy: false }, decode, reservedBytes, 1);
  }

  /** What was read so far is dropped, so its room serves again. */
  startOver(): void {
    this.creditBytes += this.spentBytes;
    this.spentBytes = 0;
  }

  private attempt<T>(
    words: Words,
    offer: Offer,
    decode: Decode<T | Promise<T>>,
    reservedBytes: number,
    count: number,
  ): Promise<T> {
    const allowance: Allowance = {
      isHeavy: offer.isHeavy || reservedBytes > MAX_LIGHT_BYTES,
      bytesGiven: (shareBytes) => (this.caller.hasLeft ? 0 : Math.max(reservedBytes, this.offered(offer, shareBytes))),
    };
    const onReply = (reply: Reply): T | Promise<T> => {
      if (typeof reply === 'number') {
        return this.attempt(words, offer, decode, this.reserveForRetry(reply, count), count + 1);
      }
      this.spend(bytesOf(reply));
      return decode(reply);
    };
    return this.router.call(this.route, words, onReply, allowance);
  }

  private offered({ bytes, isGuess }: Offer, shareBytes: number): number {
    return Math.max(0, Math.min(bytes, this.roomBytes, isGuess ? Math.max(MIN_SHARE_BYTES, shareBytes) : bytes));
  }

  private reserveForRetry(neededBytes: number, attempts: number): number {
    if (this.caller.hasLeft) throw new CacheError('RATE_LIMITED', 'The read was given up, as its caller has gone.');
    if (attempts >= MAX_ATTEMPTS)
      throw new CacheError('RATE_LIMITED', 'The key kept growing while it was read. Try again.');
    const generousBytes = attempts < EXACT_ATTEMPTS ? 0 : Math.min(2 * neededBytes, this.roomBytes);
    return this.reserve(Math.max(neededBytes, generousBytes));
  }

  private reserve(bytes: number): number {
    if (bytes > this.creditBytes) {
      this.caller.reply.reserve(bytes - this.creditBytes);
      this.creditBytes = bytes;
    }
    return bytes;
  }

  private spend(bytes: number): void {
    this.reserve(bytes);
    this.creditBytes -= bytes;
    this.spentBytes += bytes;
  }
}

function bytesOf(reply: Reply): number {
  if (Array.isArray(reply)) return reply.reduce<number>((sum, part) => sum + bytesOf(part), 0);
  return reply === null || typeof reply === 'number' ? 0 : reply.length;
}
