import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { LIMITS } from '@ebbcache/api';
import { handleProtocols } from 'graphql-ws';
import { type ServerOptions, WebSocketServer } from 'ws';
import type { Origins } from '../http/origins';
import type { Api } from './api';
import { dropWhenSilent } from './socket-liveness';
import { SocketSession } from './socket-session';

/** How long a client has to answer a close frame. */
const CLOSE_TIMEOUT_MS = 1000;

// @types/ws does not know closeTimeout yet.
const UPGRADE_OPTIONS: ServerOptions & { closeTimeout: number } = {
  noServer: true,
  clientTracking: false,
  maxPayload: LIMITS.requestBytes,
  closeTimeout: CLOSE_TIMEOUT_MS,
  handleProtocols,
  // The session answers only the last of the pings that came together.
  autoPong: false,
};

/** /graphql over graphql-ws. */
export class SocketEndpoint {
  private readonly sessions = new Set<SocketSession>();
  private readonly upgrader: WebSocketServer;

  constructor(
    private readonly api: Api,
    origins: Origins,
  ) {
    this.upgrader = new WebSocketServer({
      ...UPGRADE_OPTIONS,
      verifyClient: ({ req }, answer) =>
        answer(origins.allowsSocket(req), 403, 'This origin is not in EBB_CORS_ORIGINS.'),
    });
  }

  upgrade(request: IncomingMessage, connection: Duplex, head: Buffer): void {
    this.upgrader.handleUpgrade(request, connection, head, (socket) => {
      const session = new SocketSession(this.api, socket, connection);
      this.sessions.add(session);
      socket.once('close', () => this.sessions.delete(session));
      dropWhenSilent(socket, connection, this.api.services.runtime);
    });
  }

  stop(): void {
    this.upgrader.close();
    for (const session of this.sessions) session.stop();
  }

  terminate(): void {
    for (const session of this.sessions) session.terminate();
  }
}
