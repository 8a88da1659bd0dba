import { WebSocket } from 'ws';
import { assembleClient } from './assemble.js';
import type { Client, ClientOptions } from './types.js';

export { AtomicError, EbbcacheError } from './errors.js';

/** graphql-ws takes its handler off a socket that it gives up on, and `ws` throws an error that nobody hears. */
class QuietWebSocket extends WebSocket {
  constructor(url: string, protocol: string) {
    super(url, protocol);
    this.on('error', () => undefined);
  }
}

/** `ebbcache/client` in Node, which before version 22 has no WebSocket of its own. */
export function createClient(options: ClientOptions): Client {
  return assembleClient(options, { webSocketImpl: QuietWebSocket, maxWaitingClaims: 256 });
}
