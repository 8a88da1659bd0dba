import type { Duplex } from 'node:stream';
import { Hold, LIMITS, maxRequestBytes, type Transit } from '@ebbcache/api';
import type { Credential } from '@ebbcache/control';
import type { WebSocket } from 'ws';

const MESSAGE_TOO_BIG = 1009;
const TRY_AGAIN_LATER = 1013;
const PONG_BYTES = 6;
/** A chunk may hold the end of one message and the start of the next, and frames have headers. */
const SLACK_BYTES = 256 * 1024;

/** ws fixes a socket's limit before the credential is known. This holds it to the lower ones, as the bytes arrive. */
export function limitIncomingBytes(
  socket: WebSocket,
  connection: Duplex,
  transit: Transit,
  credential: () => Credential | undefined,
): void {
  let pendingBytes = 0;
  const hold = new Hold(transit);
  socket.once('close', hold.release);
  const close = (reason: string, code = MESSAGE_TOO_BIG): void => {
    socket.close(code, reason);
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
    if (!hold.resize(pendingBytes - SLACK_BYTES)) close('The server holds too many large messages.', TRY_AGAIN_LATER);
    else if (credential()) check(pendingBytes - SLACK_BYTES);
    else if (pendingBytes > LIMITS.requestBytesBeforeCredential) {
      close(`Over ${LIMITS.requestBytesBeforeCredential} bytes before the credential.`);
    }
  });
  socket.prependListener('message', (message: Buffer) => {
    if (credential()) pendingBytes = 0;
    hold.release();
    check(message.length);
  });
  // These would add up on a connection that only listens.
  socket.on('pong', () => {
    pendingBytes = Math.max(0, pendingBytes - PONG_BYTES);
  });
}
