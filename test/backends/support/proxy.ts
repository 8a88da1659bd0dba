import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** Stands between a client and a test's own server, on loopback. */
export async function startProxy(targetPort: number) {
  const sockets = new Set<Socket>();
  const upstreams = new Set<Socket>();
  let doomedText: string | undefined;

  const server = createServer((client) => {
    const upstream = connect(targetPort, '127.0.0.1');
    let dropsReply = false;
    upstreams.add(upstream);
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on('error', () => {});
      socket.on('close', () => {
        client.destroy();
        upstream.destroy();
      });
    }
    client.on('data', (bytes) => {
      if (doomedText !== undefined && bytes.includes(doomedText)) {
        dropsReply = true;
        doomedText = undefined;
      }
      upstream.write(bytes);
    });
    upstream.on('data', (bytes) => (dropsReply ? client.destroy() : client.write(bytes)));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });

  return {
    port: (server.address() as AddressInfo).port,
    /** The next request with this text reaches the server, and its connection ends in place of the reply. */
    dropReplyTo(text: string): void {
      doomedText = text;
    },
    /** Holds back what the server sends on the open connections. */
    hold(): void {
      for (const upstream of upstreams) upstream.pause();
    },
    release(): void {
      for (const upstream of upstreams) upstream.resume();
    },
  };
}
