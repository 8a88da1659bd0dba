import { IncomingMessage } from 'node:http';

/**
 * Node hands every request that offers an upgrade to the WebSocket side, and Java's HttpClient and `curl --http2` offer
 * h2c with ordinary requests. Node 24.9 has `shouldUpgradeCallback` for this; before it, this flag decides.
 */
export class WebSocketOnlyUpgrade extends IncomingMessage {
  // Declared only: an initialiser would run after Node's constructor has set it.
  declare private offersUpgrade: boolean | null;

  get upgrade(): boolean {
    return this.offersUpgrade === true && this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(offersUpgrade: boolean | null) {
    this.offersUpgrade = offersUpgrade;
  }
}
