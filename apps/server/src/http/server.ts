import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { LIMITS } from '@ebbcache/api';
import type { Api } from '../graphql/api';
import { HttpEndpoint } from '../graphql/http-endpoint';
import { SocketEndpoint } from '../graphql/socket-endpoint';
import { PATHS } from '../paths';
import { sendGraphiql } from './graphiql';
import { discardBody, JSON_TYPE, sendJson } from './responses';
import { staticFiles } from './static-files';

export interface Address {
  host: string;
  port: number;
}

export interface RunningServer {
  port: number;
  /** Takes no new connection, finishes the requests in flight, and ends the subscriptions. */
  stop(): Promise<void>;
}

const GRAPHQL_PATH = /^\/graphql\/?(\?|$)/;
const HEALTH_PATH = /^\/healthz\/?(\?|$)/;
/** Longer than clients and load balancers keep an idle connection, so that none sends on one that is being closed. */
const KEEP_ALIVE_MS = 65_000;
const STOP_POLL_MS = 25;
const STOP_DEADLINE_MS = 10_000;

/** Serves the API, the console, GraphiQL and /healthz on one port. */
export async function listen(address: Address, api: Api): Promise<RunningServer> {
  const http = new HttpEndpoint(api);
  const sockets = new SocketEndpoint(api);
  const serveConsole = staticFiles(PATHS.consoleDir);
  let isStopping = false;

  const options = { maxHeaderSize: LIMITS.requestBytesBeforeCredential, keepAliveTimeout: KEEP_ALIVE_MS };
  const server = createServer(options, (request, response) => {
    if (isStopping) response.setHeader('connection', 'close');
    const isGraphqlPath = GRAPHQL_PATH.test(request.url ?? '');
    if (isGraphqlPath && !wantsPage(request)) {
      http.handle(request, response);
      return;
    }
    discardBody(request);
    if (isGraphqlPath) sendGraphiql(response).catch((fault) => response.destroy(fault));
    else if (HEALTH_PATH.test(request.url ?? '')) sendJson(response, 200, JSON_TYPE, '{"status":"ok"}');
    else serveConsole(request, response);
  });
  server.on('upgrade', (request, connection, head) => {
    if (GRAPHQL_PATH.test(request.url ?? '')) sockets.upgrade(request, connection, head);
    else connection.on('error', () => undefined).end('HTTP/1.1 404 Not Found\r\n\r\n', () => connection.destroy());
  });
  await bind(server, address);
  server.on('error', api.reportFault);

  async function stop(): Promise<void> {
    isStopping = true;
    const closed = once(server.close(), 'close');
    sockets.stop();
    const poll = setInterval(() => {
      http.endStreams();
      server.closeIdleConnections();
    }, STOP_POLL_MS);
    const deadline = setTimeout(() => {
      server.closeAllConnections();
      sockets.terminate();
    }, STOP_DEADLINE_MS);
    await closed;
    clearInterval(poll);
    clearTimeout(deadline);
  }

  return { port: (server.address() as AddressInfo).port, stop };
}

function wantsPage({ method, headers }: IncomingMessage): boolean {
  return method === 'GET' && headers.authorization === undefined && headers.accept?.includes('text/html') === true;
}

async function bind(server: Server, { host, port }: Address): Promise<void> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE')
      throw new Error(`Port ${port} on ${host} is in use. Pick another with --port or EBB_PORT.`);
    throw new Error(`Cannot listen on port ${port} of ${JSON.stringify(host)}: ${message}`);
  }
}
