import type { Duplex } from 'node:stream';
import { LIMITS } from '@ebbcache/api';
import type { CacheError } from '@ebbcache/commands';
import type { Credential } from '@ebbcache/control';
import { type Account, maxRequestBytes, Reservation, transitBytesOf } from '@ebbcache/dispatch';
import type { WebSocket } from 'ws';

const MESSAGE_TOO_BIG = 1009;
const TRY_AGAIN_LATER = 1013;
const MAX_REASON_LENGTH = 123;
const PONG_BYTES = 6;
/** A chunk may hold the end of one message and the start of the next, and frames have headers. */
const SLACK_BYTES = 256 * 1024;
/** Past these, each fragment or chunk of an unfinished message is counted as this much heap. */
const FREE_PIECES = 32;
const HEAP_BYTES_PER_PIECE = 256;

/** ws keeps a Buffer for each, and has no public count of them. */
interface WithReceiver {
  _receiver: { _fragments: unknown[]; _buffers: unknown[] };
}

/** How to close a socket for a refusal that no operation's id can carry. */
export function closingFor({ code, message }: CacheError): [code: number, reason: string] {
  return [code === 'TOO_LARGE' ? MESSAGE_TOO_BIG : TRY_AGAIN_LATER, message.slice(0, MAX_REASON_LENGTH)];
}

/** ws fixes a socket's limit before the credential is known. This holds it to the lower ones, as the bytes arrive. */
export class IncomingLimit {
  /** Of the message that is arriving. */
  private pendingBytes = 0;
  /** Of those that have arrived, and are not handled yet. */
  private unhandledBytes = 0;
  private pieces: Reservation;
  private signedIn: { maxBytes: number; reservation: Reservation } | undefined;

  constructor(
    socket: WebSocket,
    connection: Duplex,
    strangers: Account,
    private readonly onOverLimit: (code: number, reason: string) => void,
  ) {
    this.pieces = new Reservation(strangers.heap);
    connection.on('data', () => this.countPieces(socket));
    connection.prependListener('data', (chunk: Buffer) => this.countChunk(chunk.length));
    socket.prependListener('message', ({ length }: Buffer) => {
      if (this.signedIn) this.pendingBytes = 0;
      this.unhandledBytes += length;
      this.check(length);
    });
    // These would add up on a connection that only listens.
    socket.on('pong', () => {
      this.pendingBytes = Math.max(0, this.pendingBytes - PONG_BYTES);
    });
    socket.once('close', () => {
      this.signedIn?.reservation.release();
      this.pieces.release();
    });
  }

  signIn(credential: Credential, account: Account): void {
    this.pieces.release();
    this.pieces = new Reservation(account.heap);
    this.signedIn = { maxBytes: maxRequestBytes(credential), reservation: new Reservation(account.transit) };
  }

  /** Call when every message that has arrived is handled. */
  noteHandled(): void {
    this.unhandledBytes = 0;
    const reservation = this.signedIn?.reservation;
    reservation?.force(Math.min(reservation.amount, this.heldBytes));
  }

  private get heldBytes(): number {
    return transitBytesOf(this.unhandledBytes + this.pendingBytes - SLACK_BYTES);
  }

  private countChunk(bytes: number): void {
    this.pendingBytes += bytes;
    const refusal = this.signedIn?.reservation.tryResize(this.heldBytes);
    if (refusal) this.onOverLimit(...closingFor(refusal));
    else if (this.signedIn) this.check(this.pendingBytes - SLACK_BYTES);
    else if (this.pendingBytes > LIMITS.requestBytesBeforeCredential) {
      this.onOverLimit(MESSAGE_TOO_BIG, `Over ${LIMITS.requestBytesBeforeCredential} bytes before the credential.`);
    }
  }

  private countPieces(socket: WebSocket): void {
    if (socket.readyState === socket.CLOSED) return;
    const { _fragments, _buffers } = (socket as WebSocket & WithReceiver)._receiver;
    const counted = Math.max(0, _fragments.length + _buffers.length - FREE_PIECES);
    const refusal = this.pieces.tryResize(counted * HEAP_BYTES_PER_PIECE);
    if (!refusal) return;
    // Until the socket has closed, they would be held and not counted.
    _fragments.length = 0;
    this.onOverLimit(...closingFor(refusal));
  }

  private check(messageBytes: number): void {
    const maxBytes = this.signedIn?.maxBytes ?? Number.POSITIVE_INFINITY;
    if (messageBytes > maxBytes) this.onOverLimit(MESSAGE_TOO_BIG, `A message is over ${maxBytes} bytes.`);
  }
}
