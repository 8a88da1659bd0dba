import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { byteLengthOf, type Json, LIMITS, type ReportFault } from '@ebbcache/api';
import { CacheError } from '@ebbcache/commands';

export const JSON_TYPE = 'application/json; charset=utf-8';

/** How long a refused body may go on arriving. Closing at once would reset the connection before the refusal is read. */
const LINGER_MS = 2000;

export type Header = [name: string, value: string];

/** A request that is turned away before GraphQL sees it. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly headers: OutgoingHttpHeaders = {},
    readonly details?: CacheError['details'],
  ) {
    super(message);
  }
}

export const UNAUTHENTICATED = new HttpError(
  401,
  'UNAUTHENTICATED',
  'The credential is missing, wrong, expired or revoked. Send the header "Authorization: Bearer TOKEN".',
  { 'www-authenticate': 'Bearer' },
);
const UNEXPECTED = new HttpError(500, 'INTERNAL_SERVER_ERROR', 'Unexpected error.');

export function sendJson(response: ServerResponse, status: number, contentType: string, json: Json): void {
  // Some clients send queries by GET, and a cache's answer must not be cached again.
  response.writeHead(status, [
    'content-type',
    contentType,
    'content-length',
    byteLengthOf(json),
    'cache-control',
    'no-store',
  ]);
  if (typeof json === 'string') response.end(json);
  else {
    response.cork();
    for (const chunk of json) response.write(chunk);
    response.end();
  }
}

/** The bytes, one to a character, that `sendJson` makes Node write for a 200 on a connection that is kept. */
export function bareReply(headers: Header[], contentType: string, json: string, keepAliveSeconds: number): string {
  const length = Buffer.byteLength(json);
  const body = length === json.length ? json : Buffer.from(json).toString('latin1');
  let head = 'HTTP/1.1 200 OK\r\n';
  for (const [name, value] of headers) head += `${name}: ${value}\r\n`;
  return (
    `${head}content-type: ${contentType}\r\ncontent-length: ${length}\r\ncache-control: no-store\r\n` +
    `Date: ${httpDate()}\r\nConnection: keep-alive\r\nKeep-Alive: timeout=${keepAliveSeconds}\r\n\r\n${body}`
  );
}

let date: string | undefined;

/** Printed once a second, as Node does it. */
function httpDate(): string {
  if (date) return date;
  const now = new Date();
  date = now.toUTCString();
  setTimeout(() => (date = undefined), 1000 - now.getMilliseconds()).unref();
  return date;
}

/** For a request that is over a limit, or that its credential has no room for. */
function httpErrorOf({ code, message, details }: CacheError): HttpError {
  return code === 'RATE_LIMITED'
    ? new HttpError(429, code, message, { 'retry-after': '1' }, details)
    : new HttpError(413, code, message);
}

export function refuse(response: ServerResponse, { status, code, message, headers, details }: HttpError): void {
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value ?? '');
  sendJson(response, status, JSON_TYPE, JSON.stringify({ errors: [{ message, extensions: { code, ...details } }] }));
  discardBody(response.req);
}

/** Answers with a refusal as it is. Any other error is a fault: it is reported, and shown without its details. */
export function fail(response: ServerResponse, error: unknown, reportFault: ReportFault): void {
  const refusal = error instanceof CacheError ? httpErrorOf(error) : error;
  if (!(refusal instanceof HttpError)) reportFault(error);
  if (response.headersSent) response.destroy();
  else refuse(response, refusal instanceof HttpError ? refusal : UNEXPECTED);
}

/** Throws away what is left of a body that will not be used: a small one whole, a larger one only for a moment. */
export function discardBody(request: IncomingMessage): void {
  let discardedBytes = 0;
  const count = (chunk: Buffer): void => {
    discardedBytes += chunk.length;
    if (discardedBytes <= LIMITS.requestBytesBeforeCredential) return;
    request.off('data', count);
    setTimeout(() => request.complete || request.socket.destroy(), LINGER_MS).unref();
  };
  request.on('data', count);
}
