import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import type { Cancel } from '@ebbcache/commands';
import { type Command, Redis } from 'iovalkey';
import type { BackendAddress, Endpoint } from '../address';
import { connectionLost, errorFromReply, unavailable } from '../errors';
import type { ValkeyHost } from '../host';
import {
  asNothing,
  Call,
  type Decode,
  isReplyError,
  type PendingCall,
  type Reply,
  type Script,
  type Words,
} from './call';
import { SendQueue } from './send-queue';

const WATCH_EVERY_MS = 250;
/** Counted in looks, and not by the clock, so that a pause of this process is not blamed on the backend. */
const MAX_SILENT_LOOKS = 5;
/** The slowest link that a long request is given time for: 100 kB/s. */
const MIN_CHARACTERS_PER_LOOK = 100 * WATCH_EVERY_MS;

/**
 * One socket to one node. It is never reopened and keeps no command for later, so none is sent twice. It closes when
 * the node owes an answer and stays silent for about 1.5 s, unless a long request may still be on its way.
 */
export class Connection {
  /** Why it closed. It names no address. */
  failure: string | undefined;
  /** Whether the node has CLIENT NO-TOUCH, which came with Redis 7.2. */
  hasNoTouch = false;
  readonly queue = new SendQueue((call) => this.write(call));
  private readonly client: Redis;
  private readonly sentScripts = new Set<Script>();
  private isCorked = false;
  private deferredSend: (() => void) | undefined;
  private stopWatching: Cancel | undefined;
  private silentLooks = 0;
  private bytesReadAtLook = 0;
  private witness: Connection | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly host: ValkeyHost,
    onClose: () => void,
  ) {
    this.client = new Redis({
      host: endpoint.host,
      port: endpoint.port,
      family: 0,
      tls: host.address.isTls ? tlsOptions(endpoint, host.address) : undefined,
      lazyConnect: true,
      connectTimeout: 0,
      disconnectTimeout: 0,
      retryStrategy: () => null,
      enableReadyCheck: false,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
    });
    this.client.on('error', (error: NodeJS.ErrnoException) => {
      this.failure ??= `the connection failed (${error.code ?? 'not the Redis protocol'})`;
    });
    this.client.once('end', () => {
      this.close('the connection was closed');
      onClose();
    });
  }

  async open(): Promise<void> {
    this.watch();
    await this.client.connect();
  }

  /** A command for this very node, which is not redirected. */
  ask<T>(words: Words, decode: Decode<T>): Promise<T> {
    const call = new Call(words, decode);
    call.onError = this.failCall;
    this.send(call);
    return call.promise;
  }

  /** A message of CLIENT TRACKING is a list, or null. */
  onMessage(listener: (channel: string, message: Reply) => void): void {
    this.client.on('messageBuffer', (channel: Buffer, message: Reply) => listener(channel.toString(), message));
  }

  /** While it listens to any channel, the connection takes only `listen`, `stopListening` and `ping`. */
  async listen(channels: readonly string[]): Promise<void> {
    this.watch();
    await this.client.subscribe(...channels);
  }

  async stopListening(channels: readonly string[]): Promise<void> {
    this.watch();
    await this.client.unsubscribe(...channels);
  }

  /** Closes an idle connection if the node is silent, and keeps the node from closing it. It never rejects. */
  async ping(): Promise<void> {
    this.watch();
    await this.client.ping().catch(asNothing);
  }

  /** Keeps a place for a call that is still being put together. It must be sent when `send` is called back. */
  sendLater(send: () => void): void {
    this.sendDeferred();
    this.deferredSend = send;
    this.cork();
  }

  send(call: PendingCall): void {
    this.sendDeferred();
    if (!this.queue.isFull) this.queue.add(call);
    else call.fail(unavailable(this.host.name, 'too many commands are waiting for it, so this one was not sent'));
  }

  /** The commands of one iteration of the event loop leave in one write. */
  private write(call: PendingCall): void {
    const { client } = this;
    if (client.status !== 'ready') {
      call.onEnd?.(call);
      call.fail(unavailable(this.host.name, this.failure ?? 'the connection was closed'));
      return;
    }
    this.cork();
    const first = call.words[0];
    if (typeof first !== 'string' && !this.sentScripts.has(first)) {
      this.sentScripts.add(first);
      call.sendsSource = true;
    }
    const skipsTouch = typeof first !== 'string' && !first.isAccess && this.hasNoTouch;
    if (skipsTouch) this.transmit(new Call(['CLIENT', 'NO-TOUCH', 'ON'], asNothing));
    if (call.isAsking) this.transmit(new Call(['ASKING'], asNothing));
    this.transmit(call);
    if (skipsTouch) this.transmit(new Call(['CLIENT', 'NO-TOUCH', 'OFF'], asNothing));
  }

  /** A Call has all that sendCommand and the reply handler use of a Command. */
  private transmit(call: PendingCall): void {
    this.client.sendCommand(call as unknown as Command);
  }

  private readonly failCall = (call: PendingCall, error: Error): void => {
    const { name } = this.host;
    call.fail(isReplyError(error) ? errorFromReply(name, error.message) : connectionLost(name, this.failure));
  };

  close(reason: string): void {
    this.failure ??= reason;
    this.stopWatching?.();
    this.dismissWitness();
    if (this.client.status === 'end') return;
    // Until its first tick, iovalkey has no socket to destroy.
    if (this.client.stream) this.client.stream.destroy();
    else this.client.disconnect();
  }

  private sendDeferred(): void {
    const send = this.deferredSend;
    this.deferredSend = undefined;
    send?.();
  }

  private cork(): void {
    if (this.isCorked) return;
    this.isCorked = true;
    this.client.stream.cork();
    setImmediate(this.uncork);
    this.watch();
  }

  private readonly uncork = (): void => {
    this.sendDeferred();
    this.isCorked = false;
    this.client.stream.uncork();
  };

  private watch(): void {
    if (this.failure === undefined) this.stopWatching ??= this.host.runtime.after(WATCH_EVERY_MS, this.look);
  }

  private readonly look = (): void => {
    const { status, stream, commandQueue } = this.client;
    const bytesRead = stream?.bytesRead ?? 0;
    const isOwed = status !== 'ready' || commandQueue.length > 0;
    this.silentLooks = isOwed && bytesRead === this.bytesReadAtLook ? this.silentLooks + 1 : 0;
    this.bytesReadAtLook = bytesRead;
    this.stopWatching = undefined;
    if (this.silentLooks === 0) this.dismissWitness();
    const isExcused = this.silentLooks > 0 && this.mayStillBeSending();
    if (this.silentLooks >= MAX_SILENT_LOOKS && !isExcused) this.close('it does not answer');
    else if (isOwed) this.watch();
  };

  /**
   * A node says nothing until it has all of a request, and the buffers on the way hide how far that has come. So a long
   * one gets time for its size, for as long as the node answers on a second connection.
   */
  private mayStillBeSending(): boolean {
    const oldest = this.client.commandQueue.peekFront()?.command;
    const extraLooks = oldest instanceof Call ? Math.floor(oldest.characters / MIN_CHARACTERS_PER_LOOK) : 0;
    if (extraLooks === 0 || this.silentLooks >= MAX_SILENT_LOOKS + extraLooks) return false;
    if (this.witness) this.witness.ping();
    else {
      this.witness = new Connection(this.endpoint, this.host, asNothing);
      this.witness.open().then(() => this.witness?.ping(), asNothing);
    }
    return this.witness.failure === undefined;
  }

  private dismissWitness(): void {
    this.witness?.close('it is no longer needed');
    this.witness = undefined;
  }
}

/** Nodes mostly announce IP addresses, so a certificate for the host in the URL is good for all of them. */
export function tlsOptions(endpoint: Endpoint, address: BackendAddress): ConnectionOptions {
  const names = [endpoint.host, endpoint.hostname || endpoint.host, address.host];
  return {
    ca: address.ca ?? undefined,
    servername: names.find((name) => isIP(name) === 0),
    checkServerIdentity: (_name, certificate) => {
      const mismatches = names.map((name) => checkServerIdentity(name, certificate));
      return mismatches.includes(undefined) ? undefined : mismatches[0];
    },
  };
}
