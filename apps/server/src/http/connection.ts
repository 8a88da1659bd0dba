import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { writeBytes } from '../direct-io';
import { Exchange } from './exchange';
import type { IncomingRequest } from './incoming-request';
import { bareReply, type Header } from './responses';

/** Node keeps a connection this much longer than it says, so that it does not close under a request. */
const KEEP_ALIVE_GRACE_MS = 1000;

/** Returns what the parser is to do next. */
type OnHead = (request: IncomingRequest, keepsAlive: boolean) => number;
const PARSE_ON = 0;

/** What Node's server puts on a socket, and does not document. `test/http-conformance.test.ts` holds each to its meaning. */
interface HttpSocket extends Socket {
  /** Null once the connection has closed or been upgraded. */
  parser: { onIncoming: OnHead; incoming: IncomingRequest | null } | null;
  /** The response whose turn it is. */
  _httpMessage?: ServerResponse | null;
  /** Starts the timeout anew, as any write through the stream does. */
  _unrefTimer(): void;
}

export interface ConnectionHost {
  readonly keepAliveSeconds: number;
  readonly stalledMs: number;
  readonly isDraining: boolean;
  readonly isStopping: boolean;
  /** `requestsInFlight` includes this one. */
  serve(exchange: Exchange, requestsInFlight: number): void;
}

/**
 * One HTTP connection. Node's server parses all of it, and enforces its limits and deadlines. This steps in where the
 * parser hands a head to that server, and holds back an ordinary request that has the connection to itself. Node gets it
 * as soon as it needs a response or another request follows. So Node sees every request, in order, except those that
 * were answered whole before the next came.
 */
export class Connection {
  /** From their headers until the last byte of their response has left. */
  private requestsInFlight = 0;
  /** The last request, until it is answered. */
  private last: Exchange | undefined;
  private readonly socket: HttpSocket;
  private readonly onHeadInNode: OnHead;

  constructor(
    socket: Socket,
    private readonly host: ConnectionHost,
  ) {
    this.socket = socket as HttpSocket;
    const parser = this.socket.parser as NonNullable<HttpSocket['parser']>;
    this.onHeadInNode = parser.onIncoming;
    parser.onIncoming = (request, keepsAlive) => this.onHead(request, keepsAlive);
  }

  get isIdle(): boolean {
    return this.requestsInFlight === 0;
  }

  /** Call with each response that Node makes. */
  onResponse(request: IncomingRequest, response: ServerResponse): void {
    response.on('finish', this.onFinish);
    if (request.exchange) request.exchange.made = response;
    else this.begin(new Exchange(this, request, response));
  }

  /** Makes the answer that is being made say that it is the last. */
  announceClose(): void {
    const response = this.last?.response;
    if (response?.headersSent === false) response.setHeader('connection', 'close');
  }

  handToNode(request: IncomingRequest, keepsAlive: boolean): number {
    // Node does this only if it set the idle timeout itself.
    this.timeOutAfter(this.host.stalledMs);
    return this.onHeadInNode(request, keepsAlive);
  }

  /** Answers the request that was held back. */
  answerBare(headers: Header[], contentType: string, json: string): void {
    const { socket, host } = this;
    // The parser would keep it until the next one.
    if (socket.parser) socket.parser.incoming = null;
    this.last = undefined;
    writeBytes(socket, bareReply(headers, contentType, json, host.keepAliveSeconds));
    if (socket.writableLength === 0) this.onBareFinish();
    else {
      this.timeOutAfter(host.stalledMs);
      socket.write('', this.onBareFinish);
    }
  }

  private onHead(request: IncomingRequest, keepsAlive: boolean): number {
    const { last, socket } = this;
    if (last && !last.made) last.handToNode();
    // Node's own answers, such as a 417, are not counted as in flight.
    const isAlone = this.isIdle && !socket._httpMessage;
    if (!isAlone || !keepsAlive || !request.isOrdinary) return this.handToNode(request, keepsAlive);
    request.exchange = new Exchange(this, request, undefined);
    this.begin(request.exchange);
    return PARSE_ON;
  }

  private begin(exchange: Exchange): void {
    this.last = exchange;
    this.requestsInFlight++;
    if (this.host.isDraining) this.announceClose();
    this.host.serve(exchange, this.requestsInFlight);
  }

  private readonly onFinish = (): void => {
    if (--this.requestsInFlight > 0) return;
    this.last = undefined;
    if (this.host.isStopping) this.socket.destroySoon();
  };

  private readonly onBareFinish = (): void => {
    this.onFinish();
    // Without a parser it has closed, or is a WebSocket by now.
    if (this.isIdle && this.socket.parser) this.timeOutAfter(1000 * this.host.keepAliveSeconds + KEEP_ALIVE_GRACE_MS);
  };

  private timeOutAfter(silenceMs: number): void {
    // Setting a timeout makes a new timer.
    if (this.socket.timeout === silenceMs) this.socket._unrefTimer();
    else this.socket.setTimeout(silenceMs);
  }
}
