import type { Duplex } from 'node:stream';
import type { Cancel } from '@ebbcache/commands';
import type { Credential } from '@ebbcache/control';
import { CloseCode, GRAPHQL_TRANSPORT_WS_PROTOCOL, type Message, MessageType, parseMessage } from 'graphql-ws';
import type { WebSocket } from 'ws';
import type { Api } from './api';
import { limitIncomingBytes } from './socket-limits';
import { SocketOperations } from './socket-operations';
import { SocketWriter } from './socket-writer';

const GOING_AWAY = 1001;
const MAX_ID_LENGTH = 1000;
const SIGN_IN_WITHIN_MS = 3000;

/**
 * One connection of the graphql-transport-ws protocol: bounded while it lives, and given back when it closes. The
 * graphql-ws library reads the messages. Its server is not used, as it takes several promises to answer each.
 */
export class SocketSession {
  private credential: Credential | undefined;
  private operations: SocketOperations | undefined;
  private readonly writer: SocketWriter;
  /** What had been read when the client fell behind with its replies. */
  private readonly waiting: Buffer[] = [];
  private stopWatching: Cancel;
  private isStopping = false;

  constructor(
    private readonly api: Api,
    private readonly socket: WebSocket,
    private readonly connection: Duplex,
  ) {
    const { transit } = api.services;
    this.writer = new SocketWriter(socket, connection, transit, () => this.catchUp());
    const timer = setTimeout(
      () => this.close(CloseCode.ConnectionInitialisationTimeout, 'Connection initialisation timeout'),
      SIGN_IN_WITHIN_MS,
    );
    this.stopWatching = () => clearTimeout(timer);
    limitIncomingBytes(socket, connection, transit, () => this.credential);
    socket.on('message', (data: Buffer) => this.receive(data));
    // ws closes the connection itself after a bad or oversized frame.
    socket.on('error', () => undefined);
    socket.once('close', () => {
      this.stopWatching();
      this.operations?.endAll();
      this.waiting.length = 0;
    });
    if (socket.protocol !== GRAPHQL_TRANSPORT_WS_PROTOCOL) {
      this.close(CloseCode.SubprotocolNotAcceptable, 'Subprotocol not acceptable');
    }
  }

  /** Closes once the queries and mutations in flight are answered. */
  stop(): void {
    this.isStopping = true;
    this.catchUp();
  }

  terminate(): void {
    this.socket.terminate();
  }

  private close(code: number, reason: string): void {
    this.isStopping = false;
    this.waiting.length = 0;
    this.writer.flush();
    this.socket.close(code, reason);
  }

  private receive(data: Buffer): void {
    if (this.isStopping) return;
    if (this.waiting.length === 0 && !this.writer.isBehind) this.handle(data);
    else {
      this.waiting.push(data);
      this.socket.pause();
    }
  }

  private catchUp(): void {
    const { socket, writer, waiting, operations } = this;
    while (waiting.length > 0 && !writer.isBehind) this.handle(waiting.shift() as Buffer);
    operations?.resumeSubscriptions();
    if (waiting.length > 0) return;
    if (this.isStopping && !operations?.isAnswering) this.close(GOING_AWAY, 'The server is stopping.');
    if (socket.isPaused && !writer.isBehind) socket.resume();
  }

  private handle(data: Buffer): void {
    if (this.socket.readyState !== this.socket.OPEN) return;
    let message: Message;
    try {
      message = parseMessage(data.toString());
    } catch {
      this.close(CloseCode.BadRequest, 'Invalid message received');
      return;
    }
    try {
      this.dispatch(message);
    } catch (fault) {
      // A ping's payload may be nested too deeply to be sent back.
      if (message.type === MessageType.Ping) this.close(CloseCode.BadRequest, 'Invalid message received');
      else this.fail(fault);
    }
  }

  private dispatch(message: Message): void {
    const { operations } = this;
    switch (message.type) {
      case MessageType.Subscribe:
        if (!operations) this.close(CloseCode.Unauthorized, 'Unauthorized');
        else if (message.id.length > MAX_ID_LENGTH)
          this.close(CloseCode.BadRequest, `An id has at most ${MAX_ID_LENGTH} characters`);
        else if (operations.has(message.id)) this.close(CloseCode.SubscriberAlreadyExists, 'Subscriber already exists');
        else operations.start(message.id, message.payload);
        break;
      case MessageType.Complete:
        operations?.end(message.id);
        break;
      case MessageType.ConnectionInit:
        if (operations) this.close(CloseCode.TooManyInitialisationRequests, 'Too many initialisation requests');
        else this.signIn(message.payload?.authorization ?? message.payload?.Authorization);
        break;
      case MessageType.Ping:
        this.writer.send(JSON.stringify({ type: MessageType.Pong, payload: message.payload ?? undefined }));
        break;
      case MessageType.Pong:
        break;
      default:
        this.close(CloseCode.BadRequest, 'Only a server sends this message');
    }
  }

  /** The connection lasts no longer than its credential. */
  private signIn(authorization: unknown): void {
    const credential = this.api.admissions.authenticate(this.connection, authorization);
    if (!credential) {
      this.close(CloseCode.Forbidden, 'Forbidden');
      return;
    }
    this.stopWatching();
    this.stopWatching = credential.facts.lifetime.onEnd(() =>
      this.close(CloseCode.Forbidden, 'The credential has expired or been revoked.'),
    );
    this.credential = credential;
    this.operations = new SocketOperations(this.api, credential, this.writer, this.fail);
    this.writer.send(JSON.stringify({ type: MessageType.ConnectionAck }));
  }

  private readonly fail = (fault: unknown): void => {
    this.api.reportFault(fault);
    this.close(CloseCode.InternalServerError, 'Unexpected error.');
  };
}
