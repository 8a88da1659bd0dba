import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** Stands between a client and a test's own server, on loopback. */
export async function startProxy(targetPort: number) {
  const sockets = new Set<Socket>();
  const upstreams = new Set<Socket>();
  let doomedText: string | undefined;
  let bytesPerSecond = Number.POSITIVE_INFINITY;
  let port = targetPort;
  let isCut = false;
  let rewrite = (bytes: Buffer): Buffer => bytes;

  const server = createServer((client) => {
    if (isCut) return void client.destroy();
    const upstream = connect(port, '127.0.0.1');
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
      if (bytesPerSecond < Number.POSITIVE_INFINITY) {
        client.pause();
        setTimeout(() => client.resume(), (bytes.length / bytesPerSecond) * 1000);
      }
      if (doomedText !== undefined && bytes.includes(doomedText)) {
        dropsReply = true;
        doomedText = undefined;
      }
      upstream.write(bytes);
    });
    upstream.on('data', (bytes) => (dropsReply ? client.destroy() : client.write(rewrite(bytes))));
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
    /** New connections go to this port, and the open ones stay, as when a DNS name changes. */
    repoint(newPort: number): void {
      port = newPort;
    },
    /** Ends the open connections, and each new one until `mend`. */
    cut(): void {
      isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    mend(): void {
      isCut = false;
    },
    /** For what each client sends. */
    throttle(limit: number): void {
      bytesPerSecond = limit;
    },
    /** Replies have `to` in place of `from`, which must be as long. */
    replaceInReplies(from: string, to: string): void {
      rewrite = (bytes) => Buffer.from(bytes.toString('latin1').replaceAll(from, to), 'latin1');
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
