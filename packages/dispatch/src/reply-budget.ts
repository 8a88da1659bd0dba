import { type CacheError, type ReplyMeter, tooLarge } from '@ebbcache/commands';
import { MESSAGE_LIMITS, transitBytesOf } from './message-limits';
import { type Quota, Reservation } from './quota';

const { responseBytes: MAX_BYTES, smallMessageBytes: SMALL_BYTES } = MESSAGE_LIMITS;
/** The least that any encoding adds to a value. */
const PUNCTUATION_BYTES = 3;

/**
 * Bounds one reply while it is being made, so that a small query cannot make the server gather gigabytes. Drivers ask
 * before they read, and the transport tells it the true bytes as it encodes them.
 */
export class ReplyBudget implements ReplyMeter {
  /** Once it has refused something, it lets no more be read. */
  refusal: CacheError | undefined;
  /** Also of what was encoded and then taken back. */
  spentBytes = 0;
  private readBytes = 0;
  private encodedBytes = 0;
  private reservation: Reservation | undefined;

  constructor(private readonly transit: Quota) {}

  get roomBytes(): number {
    return this.refusal ? 0 : MAX_BYTES - this.heldBytes - PUNCTUATION_BYTES;
  }

  reserve(bytes: number): void {
    const totalBytes = this.heldBytes + bytes + PUNCTUATION_BYTES;
    if (totalBytes > SMALL_BYTES) this.refusal ??= this.refusalOf(totalBytes);
    if (this.refusal) throw this.refusal;
    this.spentBytes += bytes;
    this.readBytes = totalBytes;
  }

  /** Counts bytes that have been encoded, or with a negative number taken back. Returns a refusal if it is now too large. */
  countEncoded(bytes: number): CacheError | undefined {
    this.encodedBytes += bytes;
    this.spentBytes = Math.max(this.spentBytes, this.encodedBytes);
    if (bytes <= 0) return undefined;
    const refusal = this.refusalOf(this.heldBytes);
    this.refusal ??= refusal;
    return refusal;
  }

  /** Once the reply is made, its true size is what is held. */
  settle(): void {
    this.readBytes = 0;
    if (this.reservation || this.encodedBytes > SMALL_BYTES) this.reserved.force(transitBytesOf(this.encodedBytes));
  }

  /** Once the reply has left. It can then serve the next item of a subscription. */
  release(): void {
    this.refusal = undefined;
    this.spentBytes = 0;
    this.readBytes = 0;
    this.encodedBytes = 0;
    this.reservation?.release();
  }

  private get heldBytes(): number {
    return Math.max(this.readBytes, this.encodedBytes);
  }

  private get reserved(): Reservation {
    this.reservation ??= new Reservation(this.transit);
    return this.reservation;
  }

  private refusalOf(totalBytes: number): CacheError | undefined {
    if (totalBytes <= MAX_BYTES) return this.reserved.tryResize(transitBytesOf(totalBytes));
    return tooLarge(`The response would be over ${MAX_BYTES} bytes (64 MiB). Ask for less at once.`);
  }
}
