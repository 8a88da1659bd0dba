import type { ServerResponse } from 'node:http';
import type { Cancel } from '@ebbcache/commands';
import type { Lifetime } from '@ebbcache/control';
import type { Connection } from './connection';
import type { IncomingRequest } from './incoming-request';
import { type Header, sendJson } from './responses';

/** Any other header value is Node's to check and to encode. */
const PRINTABLE_ASCII = /^[ -~]*$/;

export interface BodyReader {
  onChunk(chunk: Buffer): void;
  onEnd(): void;
}

/**
 * One request and its reply. It lasts until the reply has left or the connection has closed.
 *
 * Node's streams for a body and a response cost more than all the rest of a `get`. So the response is made only when
 * something asks for it, and a request that needs nothing but a short 200 never has one.
 */
export class Exchange implements Lifetime {
  private reader: BodyReader | undefined;
  private isBodyEndWithheld = false;
  private isAnsweredBare = false;
  /** Those that were set while there was no response. */
  private readonly headers: Header[] = [];

  constructor(
    private readonly connection: Connection,
    readonly request: IncomingRequest,
    /** Node's response, once there is one. */
    public made: ServerResponse | undefined,
  ) {}

  get response(): ServerResponse {
    return this.made ?? this.handToNode();
  }

  get isOver(): boolean {
    return this.made ? this.made.destroyed : this.isAnsweredBare || this.request.socket.destroyed;
  }

  onEnd(listener: () => void): Cancel {
    if (this.isOver) return () => undefined;
    const { response } = this;
    response.once('close', listener);
    return () => response.off('close', listener);
  }

  /** Sets a header of the reply, once for each name, without asking for a response. */
  setHeader(name: string, value: string): void {
    if (this.made || !PRINTABLE_ASCII.test(value)) this.response.setHeader(name, value);
    else this.headers.push([name, value]);
  }

  readBody(reader: BodyReader): void {
    const { request } = this;
    const hasBegun = request.complete || request.readableLength > 0;
    if (this.made || hasBegun) request.on('data', reader.onChunk).on('end', reader.onEnd);
    else this.reader = reader;
  }

  /** What is left of the body goes to the request's stream. */
  stopReading(reader: BodyReader): void {
    this.reader = undefined;
    this.request.off('data', reader.onChunk).off('end', reader.onEnd);
  }

  /** Takes a chunk, or the body's end, on its way from the parser. False if the request's stream is to have it. */
  intercept(chunk: Buffer | null): boolean {
    const { reader } = this;
    if (!reader) return false;
    if (chunk) {
      reader.onChunk(chunk);
      return true;
    }
    this.reader = undefined;
    this.isBodyEndWithheld = !this.made;
    reader.onEnd();
    return this.isBodyEndWithheld;
  }

  /** A 200 whose body is short. */
  answer(contentType: string, json: string): void {
    const { request } = this;
    if (this.made || !request.complete || !request.socket.writable) sendJson(this.response, 200, contentType, json);
    else {
      this.isAnsweredBare = true;
      this.connection.answerBare(this.headers, contentType, json);
    }
  }

  /** From here on it is an ordinary request of Node's server. */
  handToNode(): ServerResponse {
    // The client would take a second reply for that of its next request.
    if (this.isAnsweredBare) throw new Error('The request has been answered.');
    const { request } = this;
    if (this.isBodyEndWithheld) request.push(null);
    this.connection.handToNode(request, true);
    const response = this.made as ServerResponse;
    for (const [name, value] of this.headers) response.setHeader(name, value);
    // It has missed its connection's end.
    if (request.socket.destroyed) response.destroy();
    return response;
  }
}
