import type { Duplex } from 'node:stream';
import { LIMITS, maxRequestBytes } from '@ebbcache/api';
import type { Credential } from '@ebbcache/control';
import type { WebSocket } from 'ws';

const MESSAGE_TOO_BIG = 1009;
const PONG_BYTES = 6;
/** A chunk may hold the end of one message and the start of the next, and frames have headers. */
const SLACK_BYTES = 256 * 1024;

/** ws fixes a socket's limit before the credential is known. This holds it to the lower ones, as the bytes arrive. */
export function limitIncomingBytes(
  socket: WebSocket,
  connection: Duplex,
  credential: () => Credential | undefined,
): void {
  let pendingBytes = 0;
  const close = (reason: string): void => {
    socket.close(MESSAGE_TOO_BIG, reason);
    // Until the close timed out, ws would go on gathering the oversized message.
    socket.pause();
  };
  const check = (messageBytes: number): void => {
    const signedIn = credential();
    if (signedIn && messageBytes > maxRequestBytes(signedIn))
      close(`A message is over ${maxRequestBytes(signedIn)} bytes.`);
  };
  connection.prependListener('data', (chunk: Buffer) => {
    pendingBytes += chunk.length;
    if (credential()) check(pendingBytes - SLACK_BYTES);
    else if (pendingBytes > LIMITS.requestBytesBeforeCredential) {
      close(`Over ${LIMITS.requestBytesBeforeCredential} bytes before the credential.`);
    }
  });
  socket.prependListener('message', (message: Buffer) => {
    if (credential()) pendingBytes = 0;
    check(message.length);
  });
  // These would add up on a connection that only listens.
  socket.on('pong', () => {
    pendingBytes = Math.max(0, pendingBytes - PONG_BYTES);
  });
}
