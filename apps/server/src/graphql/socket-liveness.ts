import type { Duplex } from 'node:stream';
import type { Runtime } from '@ebbcache/store';
import type { WebSocket } from 'ws';

const PING_INTERVAL_MS = 15_000;

/** Pings a client, and drops it after an interval with no sign of life: it has vanished, or stopped reading. */
export function dropWhenSilent(socket: WebSocket, connection: Duplex, runtime: Runtime): void {
  let isAlive = true;
  const noteLife = (): void => {
    isAlive = true;
  };
  const check = (): void => {
    if (!isAlive) {
      socket.terminate();
      return;
    }
    isAlive = false;
    socket.ping();
    cancel = runtime.after(PING_INTERVAL_MS, check);
  };
  let cancel = runtime.after(PING_INTERVAL_MS, check);
  // A pong can be stuck behind a long upload, or the ping behind replies that the client is still working through.
  connection.on('data', noteLife).on('drain', noteLife);
  socket.once('close', () => cancel());
}
