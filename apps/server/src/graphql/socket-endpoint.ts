import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { LIMITS } from '@ebbcache/api';
import { handleProtocols, type Server } from 'graphql-ws';
import { type ServerOptions, WebSocketServer } from 'ws';
import type { Api } from './api';
import { dropWhenSilent } from './socket-liveness';
import { createSocketServer } from './socket-operations';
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
  verifyClient: ({ req }, answer) => answer(isSameOrigin(req), 403, 'Cross-origin access is not allowed.'),
};

/** /graphql over graphql-ws. */
export class SocketEndpoint {
  private readonly protocol: Server<SocketSession>;
  private readonly sessions = new Set<SocketSession>();
  private readonly upgrader = new WebSocketServer(UPGRADE_OPTIONS);

  constructor(private readonly api: Api) {
    this.protocol = createSocketServer(api);
  }

  upgrade(request: IncomingMessage, connection: Duplex, head: Buffer): void {
    this.upgrader.handleUpgrade(request, connection, head, (socket) => {
      const session = new SocketSession(socket, connection);
      this.sessions.add(session);
      socket.once('close', () => this.sessions.delete(session));
      dropWhenSilent(socket, connection, this.api.services.runtime);
      session.open(this.protocol, this.api.reportFault);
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

/** Browsers let any page open a WebSocket, but always say which page, and let it set no other header. */
function isSameOrigin({ headers }: IncomingMessage): boolean {
  if (headers.origin === undefined) return true;
  if (!URL.canParse(headers.origin)) return false;
  const { host } = new URL(headers.origin);
  return host === headers.host?.toLowerCase() || host === headers['x-forwarded-host'];
}
