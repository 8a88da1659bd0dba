import { CacheError } from '@ebbcache/commands';
import { LIMITS } from './limits';

/**
 * Bounds the large requests and replies that the whole server holds at once. Each is within its own limit, but a
 * thousand slow clients could hold one each. Small ones are not counted, and so are served whatever the others hold.
 */
export class Transit {
  heldBytes = 0;

  get isFull(): boolean {
    return this.heldBytes > LIMITS.transitBytes;
  }
}

/** One body's, reply's or socket's share of what is in transit. */
export class Hold {
  private bytes = 0;

  constructor(private readonly transit: Transit) {}

  /** Records what it holds now. False if that is more than before, and more than there is room for. */
  resize(totalBytes: number): boolean {
    const counted = Math.max(0, totalBytes - LIMITS.smallMessageBytes);
    const growthBytes = counted - this.bytes;
    this.transit.heldBytes += growthBytes;
    this.bytes = counted;
    return growthBytes <= 0 || !this.transit.isFull;
  }

  readonly release = (): void => void this.resize(0);
}

export function transitFull(): CacheError {
  return new CacheError(
    'RATE_LIMITED',
    `The server holds ${LIMITS.transitBytes} bytes (256 MiB) of large requests and replies already. Try again, or ask for less.`,
    { retryAfterMs: 1000 },
  );
}
