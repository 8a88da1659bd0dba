import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import type { InProcess } from './in-process';

export const REFUSED_ORIGIN = 'https://other.example';

/** A server that answers `{ get(key: "…") }` and /healthz as that one should, with nothing but `node:http`. */
export async function servePlainly({ store, token }: InProcess) {
  const server = createServer({ maxHeaderSize: 64 * 1024, keepAliveTimeout: 65_000 }, (request, response) => {
    const send = (json: string): void => {
      const type = 'application/json; charset=utf-8';
      const length = Buffer.byteLength(json);
      response
        .writeHead(200, { 'content-type': type, 'content-length': length, 'cache-control': 'no-store' })
        .end(json);
    };
    let sent = decodeURIComponent(request.url ?? '');
    if (sent === '/healthz') return send('{"status":"ok"}');
    const { origin } = request.headers;
    if (origin !== undefined) response.setHeader('vary', 'origin');
    if (origin !== undefined && origin !== REFUSED_ORIGIN) response.setHeader('access-control-allow-origin', origin);
    request.setEncoding('utf8').on('data', (text) => {
      sent += text;
    });
    request.on('end', () => {
      const [, key] = /key: \\?"(\w+)/.exec(sent) ?? [];
      setImmediate(send, JSON.stringify({ data: { get: store.get(key) } }));
    });
  });
  await once(server.setTimeout(30_000).listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { port, token, url: `http://127.0.0.1:${port}` };
}

/** What Node's servers in this process have done since the call. */
export function watchNode() {
  const seen = { sockets: [] as Socket[], responseCount: 0 };
  const listeners: Record<string, (message: unknown) => void> = {
    'net.server.socket': (message) => void seen.sockets.push((message as { socket: Socket }).socket),
    'http.server.request.start': () => void seen.responseCount++,
  };
  for (const [channel, listener] of Object.entries(listeners)) {
    subscribe(channel, listener);
    onTestFinished(() => void unsubscribe(channel, listener));
  }
  return seen;
}
