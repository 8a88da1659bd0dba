import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';

interface Connection {
  /** From their headers until the last byte of their response has left. */
  requestsInFlight: number;
  /** Of the last request, while it is in flight. */
  lastResponse: ServerResponse | undefined;
  onFinish(): void;
}

/**
 * Knows which HTTP connections are idle. Node's own `closeIdleConnections` does not: it cuts off a response that is
 * still being written, and waits for a connection that has never sent anything.
 */
export class Connections {
  private isDraining = false;
  private isStopping = false;
  private readonly open = new Map<Duplex, Connection>();

  constructor(server: Server) {
    server.on('connection', (socket: Socket) => this.add(socket));
    server.on('timeout', (socket: Socket) => {
      const isAwaitingAnswer = this.open.get(socket)?.requestsInFlight && socket.writableLength === 0;
      if (!isAwaitingAnswer) socket.destroy();
    });
  }

  get count(): number {
    return this.open.size;
  }

  /** Returns how many requests its connection now has in flight. */
  begin(response: ServerResponse): number {
    const connection = this.open.get(response.req.socket);
    if (!connection) return 0;
    if (this.isDraining) response.setHeader('connection', 'close');
    connection.lastResponse = response;
    response.on('finish', connection.onFinish);
    return ++connection.requestsInFlight;
  }

  /** For a connection that has become a WebSocket. */
  release(socket: Duplex): void {
    this.open.delete(socket);
  }

  /** Each connection's next answer says that it is the last, so that no request is on its way when that closes. */
  drain(): void {
    this.isDraining = true;
    for (const { lastResponse } of this.open.values()) {
      if (lastResponse?.headersSent === false) lastResponse.setHeader('connection', 'close');
    }
  }

  /** Closes each connection as soon as it is idle. */
  stop(): void {
    this.drain();
    this.isStopping = true;
    for (const [socket, { requestsInFlight }] of this.open) if (requestsInFlight === 0) socket.destroy();
  }

  terminate(): void {
    for (const socket of this.open.keys()) socket.destroy();
  }

  private add(socket: Socket): void {
    const connection: Connection = {
      requestsInFlight: 0,
      lastResponse: undefined,
      onFinish: () => {
        if (--connection.requestsInFlight > 0) return;
        connection.lastResponse = undefined;
        if (this.isStopping) socket.destroySoon();
      },
    };
    this.open.set(socket, connection);
    socket.once('close', () => this.release(socket));
  }
}
