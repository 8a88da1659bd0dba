import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { LIMITS } from '@ebbcache/api';
import { handleProtocols, type Server } from 'graphql-ws';
import { WebSocketServer } from 'ws';
import type { Api } from './api';
import { createSocketServer } from './socket-operations';
import { SocketSession } from './socket-session';

const PING_INTERVAL_MS = 15_000;

/** /graphql over graphql-ws. */
export class SocketEndpoint {
  private readonly protocol: Server<SocketSession>;
  private readonly sessions = new Set<SocketSession>();
  private readonly upgrader = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: LIMITS.requestBytes,
    handleProtocols,
    verifyClient: ({ req }, answer) => answer(isSameOrigin(req), 403, 'Cross-origin access is not allowed.'),
  });
  private readonly pinging = setInterval(() => {
    for (const session of this.sessions) session.checkAlive();
  }, PING_INTERVAL_MS).unref();

  constructor(private readonly api: Api) {
    this.protocol = createSocketServer(api);
  }

  upgrade(request: IncomingMessage, connection: Duplex, head: Buffer): void {
    this.upgrader.handleUpgrade(request, connection, head, (socket) => {
      const session = new SocketSession(socket, connection);
      this.sessions.add(session);
      socket.once('close', () => this.sessions.delete(session));
      session.open(this.protocol, this.api.reportFault);
    });
  }

  stop(): void {
    clearInterval(this.pinging);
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
