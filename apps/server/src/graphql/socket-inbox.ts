import type { Duplex } from 'node:stream';
import type { Sliced } from '@ebbcache/commands';
import type { Account, FairScheduler } from '@ebbcache/dispatch';
import type { WebSocket } from 'ws';

export interface MessageHandler {
  /** Who pays for reading and for handling. */
  readonly account: Account;
  /** While this is true, nothing more is read or run for the client. */
  readonly isBehind: boolean;
  handle(message: Buffer): Sliced<void>;
  /** Every message that has arrived is handled. */
  onIdle(): void;
}

/**
 * Reads a WebSocket as a task of its credential, a chunk at a time, and hands on the messages in order. Left to flow by
 * itself, a socket would have its frames parsed whenever they came, at any rate and at nobody's cost.
 */
export class SocketInbox {
  private messages: Buffer[] = [];
  private handledCount = 0;
  private lastPing: Buffer | undefined;
  private hasInput = false;
  private isRunning = false;
  private isReading = true;
  private isTaking = true;

  constructor(
    private readonly socket: WebSocket,
    private readonly connection: Duplex,
    private readonly scheduler: FairScheduler,
    private readonly handler: MessageHandler,
  ) {
    socket.on('message', (message: Buffer) => this.isTaking && this.messages.push(message));
    socket.on('ping', (payload) => {
      this.lastPing = payload;
    });
    // With this listener, the stream gives ws its bytes only when they are asked for.
    connection.on('readable', () => {
      this.hasInput = true;
      this.wake();
    });
  }

  get isIdle(): boolean {
    return !this.isRunning && this.messages.length === 0;
  }

  /** Call when the client may have stopped being behind. */
  wake(): void {
    const hasWork = this.messages.length > 0 || (this.hasInput && this.isReading);
    if (this.isRunning || !hasWork || this.handler.isBehind) return;
    this.isRunning = true;
    this.scheduler.run(this.handler.account.share, this.work());
  }

  /** Those that have arrived are still handled. */
  ignoreNewMessages(): void {
    this.isTaking = false;
  }

  ignoreAllMessages(): void {
    this.isTaking = false;
    this.handledCount = this.messages.length;
  }

  stopReading(): void {
    this.isReading = false;
  }

  private *work(): Sliced<void> {
    const { handler } = this;
    const { account } = handler;
    try {
      if (this.messages.length === 0 && this.isReading) this.read();
      // After signing in, another account pays.
      while (this.handledCount < this.messages.length && !handler.isBehind && handler.account === account) {
        if (this.handledCount > 0) yield;
        // The socket may have been closed during that pause.
        if (this.handledCount < this.messages.length) yield* handler.handle(this.messages[this.handledCount++]);
      }
    } finally {
      this.isRunning = false;
    }
    if (this.handledCount >= this.messages.length) {
      this.messages = [];
      this.handledCount = 0;
      handler.onIdle();
    }
    this.wake();
  }

  private read(): void {
    this.hasInput = false;
    this.connection.read();
    // RFC 6455 allows one pong for all the pings that came together.
    if (this.lastPing && this.socket.readyState === this.socket.OPEN) this.socket.pong(this.lastPing);
    this.lastPing = undefined;
  }
}
