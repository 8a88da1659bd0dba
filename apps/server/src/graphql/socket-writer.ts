import type { Duplex } from 'node:stream';
import { Hold, LIMITS, type Transit } from '@ebbcache/api';
import type { WebSocket } from 'ws';

/** Past this many bytes that the client has not taken, it is behind, and nothing more is run for it. */
const MAX_UNSENT_BYTES = 8 * 1024 * 1024;
/** Replies that waited, as those of claims do, can come all at once. Past this many bytes the client is dropped. */
const MAX_BUFFERED_BYTES = 4 * LIMITS.responseBytes;

const WHOLE_TEXT_FRAME = 0x81;
const MAX_HEADER_BYTES = 10;

/**
 * Sends the messages of one turn of the event loop as one buffer. It frames them itself, because two calls of ws's
 * `send` cost more than the `get` that they answer. Nothing is compressed, so ws has no queue for them to overtake.
 */
export class SocketWriter {
  private texts: string[] = [];
  /** Of those, and of replies that are still being made. */
  private pendingLength = 0;
  private isFlushDue = false;
  private readonly hold: Hold;

  /** `onProgress` is called whenever the client may have stopped being behind. */
  constructor(
    private readonly socket: WebSocket,
    private readonly connection: Duplex,
    private readonly transit: Transit,
    private readonly onProgress: () => void,
  ) {
    this.hold = new Hold(transit);
    socket.once('close', this.hold.release);
  }

  get unsentBytes(): number {
    return this.pendingLength + this.connection.writableLength;
  }

  get isBehind(): boolean {
    return this.unsentBytes > (this.transit.isFull ? LIMITS.smallMessageBytes : MAX_UNSENT_BYTES);
  }

  send(text: string): void {
    this.texts.push(text);
    this.expect(text.length);
    if (this.unsentBytes > MAX_BUFFERED_BYTES) this.socket.terminate();
  }

  /** Counts a reply that is not ready yet, until the end of this turn. */
  expect(length: number): void {
    this.pendingLength += length;
    if (!this.isFlushDue) setImmediate(this.flush);
    this.isFlushDue = true;
  }

  readonly flush = (): void => {
    const { texts, socket, connection } = this;
    this.texts = [];
    this.pendingLength = 0;
    this.isFlushDue = false;
    if (socket.readyState !== socket.OPEN) return;
    // A failed write needs no handling here: the connection closes after it.
    if (texts.length > 0) connection.write(framed(texts), this.afterWrite);
    this.afterWrite();
  };

  private readonly afterWrite = (): void => {
    if (this.socket.readyState !== this.socket.OPEN) return;
    this.hold.resize(this.connection.writableLength);
    this.onProgress();
  };
}

/** RFC 6455, section 5.2. A server masks nothing. */
function framed(texts: string[]): Buffer {
  const lengths = texts.map((text) => Buffer.byteLength(text));
  const frames = Buffer.allocUnsafe(lengths.reduce((sum, length) => sum + MAX_HEADER_BYTES + length, 0));
  let end = 0;
  for (let index = 0; index < texts.length; index++) {
    const length = lengths[index];
    frames[end++] = WHOLE_TEXT_FRAME;
    frames[end++] = length < 126 ? length : length < 65_536 ? 126 : 127;
    if (length >= 65_536) end = frames.writeBigUInt64BE(BigInt(length), end);
    else if (length >= 126) end = frames.writeUInt16BE(length, end);
    end += frames.write(texts[index], end);
  }
  return frames.subarray(0, end);
}
