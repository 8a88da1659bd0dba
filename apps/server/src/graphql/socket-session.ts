import type { Duplex } from 'node:stream';
import { LIMITS, tooLarge } from '@ebbcache/api';
import { type Credential, Ending } from '@ebbcache/control';
import type { ExecutionResult } from 'graphql';
import { CloseCode, type Server } from 'graphql-ws';
import type { WebSocket } from 'ws';
import { OperationLifetimes } from './operation-lifetimes';
import { limitIncomingBytes } from './socket-limits';

type Results = AsyncGenerator<ExecutionResult, void, void>;

/** Past this many bytes of replies that the client has not taken, the connection runs nothing more until it has. */
const MAX_UNSENT_BYTES = 8 * 1024 * 1024;
/** Replies that waited, as those of claims do, can come all at once. Past this many bytes the client is dropped. */
const MAX_BUFFERED_BYTES = 4 * LIMITS.responseBytes;
/** Up to this many, nothing waits for a write, so that a reply and its `complete` share one. */
const MAX_UNAWAITED_BYTES = 64 * 1024;
const GOING_AWAY = 1001;

/** One WebSocket connection, and all that it holds: bounded while it lives, and given back when it closes. */
export class SocketSession {
  credential: Credential | undefined;
  private readonly lifetime = new Ending();
  readonly operationLifetimes = new OperationLifetimes(this.lifetime);
  private messagesInFlight = 0;
  private operationCount = 0;
  private subscriptionCount = 0;
  private readonly subscriptions = new Set<Results>();
  /** Replies that are made and not yet written to the socket. */
  private buildingBytes = 0;
  private readonly waiting: (() => void)[] = [];
  private isCorked = false;
  private isStopping = false;

  constructor(
    private readonly socket: WebSocket,
    private readonly connection: Duplex,
  ) {}

  open(server: Server<SocketSession>, reportFault: (fault: unknown) => void): void {
    const { socket } = this;
    const closed = server.opened(
      {
        protocol: socket.protocol,
        send: (data) => this.send(data),
        close: (code, reason) => socket.close(code, reason),
        onMessage: (handle) => socket.on('message', (data) => this.receive(String(data), handle, reportFault)),
      },
      this,
    );
    limitIncomingBytes(socket, this.connection, () => this.credential);
    // ws closes the connection itself after a bad or oversized frame.
    socket.on('error', () => undefined);
    socket.once('close', (code, reason) => {
      this.lifetime.end();
      for (const results of this.subscriptions) results.return().catch(reportFault);
      this.waiting.length = 0;
      closed(code, String(reason)).catch(reportFault);
    });
  }

  /** The connection lasts no longer than its credential. */
  signIn(credential: Credential): void {
    this.credential = credential;
    const close = (): void => this.socket.close(CloseCode.Forbidden, 'The credential has expired or been revoked.');
    this.lifetime.onEnd(credential.facts.lifetime.onEnd(close));
  }

  /** Closes once the queries and mutations in flight are answered. */
  stop(): void {
    this.isStopping = true;
    if (this.messagesInFlight <= this.subscriptionCount) this.socket.close(GOING_AWAY, 'The server is stopping.');
  }

  terminate(): void {
    this.socket.terminate();
  }

  /** Takes a place for an operation, which `finish` gives back, and one for a subscription, which `track` does. */
  admit(isSubscription: boolean): void {
    if (this.operationCount >= LIMITS.operationsPerConnection) {
      throw tooLarge(`A connection has at most ${LIMITS.operationsPerConnection} operations in flight.`);
    }
    if (isSubscription && this.subscriptionCount >= LIMITS.subscriptionsPerConnection) {
      throw tooLarge(`A connection has at most ${LIMITS.subscriptionsPerConnection} subscriptions.`);
    }
    this.operationCount++;
    if (isSubscription) this.subscriptionCount++;
  }

  /** Call before the client is told, as it may start another operation at once. */
  finish(): void {
    this.operationCount--;
  }

  /** graphql-ws forgets a subscription whose id is used again at once, so the session keeps its own list. */
  async track(subscribe: () => Promise<Results | ExecutionResult>): Promise<Results | ExecutionResult> {
    const results = await subscribe();
    if (!(Symbol.asyncIterator in results)) {
      this.subscriptionCount--;
      return results;
    }
    this.subscriptions.add(results);
    const forget = (): void => {
      if (this.subscriptions.delete(results)) this.subscriptionCount--;
    };
    const tracked: Results = {
      ...results,
      [Symbol.asyncIterator]: () => tracked,
      async next() {
        const step = await results.next();
        if (step.done) forget();
        return step;
      },
      return() {
        forget();
        return results.return();
      },
    };
    return tracked;
  }

  /** Runs an operation now or, if the client is behind with its replies, in order once it catches up. */
  whenThereIsRoom<T>(reply: { spentBytes: number }, operation: () => T | Promise<T>): T | Promise<T> {
    const start = (): T | Promise<T> => {
      const result = operation();
      this.buildingBytes += reply.spentBytes;
      return result;
    };
    if (this.waiting.length === 0 && !this.isBehind) return start();
    this.socket.pause();
    return new Promise((resolve) => this.waiting.push(() => resolve(start())));
  }

  private get isBehind(): boolean {
    return this.buildingBytes + this.socket.bufferedAmount > MAX_UNSENT_BYTES;
  }

  private async receive(
    text: string,
    handle: (text: string) => Promise<void>,
    reportFault: (fault: unknown) => void,
  ): Promise<void> {
    if (this.isStopping || this.socket.readyState !== this.socket.OPEN) return;
    this.messagesInFlight++;
    this.corkUntilIdle();
    try {
      const handled = handle(text);
      this.operationLifetimes.afterMessage(text);
      await handled;
    } catch (fault) {
      reportFault(fault);
      this.socket.close(CloseCode.InternalServerError, 'Unexpected error.');
    }
    this.messagesInFlight--;
    if (this.isStopping) this.stop();
  }

  /** graphql-ws awaits this before it takes a subscription's next result, or sends the `complete` after a reply. */
  private send(data: string): Promise<void> | undefined {
    this.corkUntilIdle();
    // A failed write needs no handling here: the connection closes after it.
    const written = new Promise<void>((resolve) =>
      this.socket.send(data, () => {
        resolve();
        this.catchUp();
      }),
    );
    const unsentBytes = this.socket.bufferedAmount;
    if (unsentBytes > MAX_BUFFERED_BYTES) this.terminate();
    // Refusals and pongs pile up too for a client that never reads.
    if (unsentBytes > MAX_UNSENT_BYTES) this.socket.pause();
    return unsentBytes > MAX_UNAWAITED_BYTES ? written : undefined;
  }

  /** The replies to one burst of messages leave in one write. */
  private corkUntilIdle(): void {
    if (this.isCorked) return;
    this.isCorked = true;
    this.connection.cork();
    setImmediate(() => {
      this.isCorked = false;
      // By now each reply that was made is in the socket's buffer, and counts there.
      this.buildingBytes = 0;
      this.connection.uncork();
      this.catchUp();
    });
  }

  private catchUp(): void {
    while (this.waiting.length > 0 && !this.isBehind) {
      this.corkUntilIdle();
      this.waiting.shift()?.();
    }
    if (this.socket.isPaused && this.waiting.length === 0 && !this.isBehind) this.socket.resume();
  }
}
