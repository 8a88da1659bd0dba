import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { LIMITS, type ReportFault } from '@ebbcache/api';

export const JSON_TYPE = 'application/json; charset=utf-8';

/** How long a refused body may go on arriving. Closing at once would reset the connection before the refusal is read. */
const LINGER_MS = 2000;

/** A request that is turned away before GraphQL sees it. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    super(message);
  }
}

export const UNAUTHENTICATED = new Refusal(
  401,
  'UNAUTHENTICATED',
  'The credential is missing, wrong, expired or revoked. Send the header "Authorization: Bearer TOKEN".',
  { 'www-authenticate': 'Bearer' },
);
const UNEXPECTED = new Refusal(500, 'INTERNAL_SERVER_ERROR', 'Unexpected error.');

export function sendJson(response: ServerResponse, status: number, contentType: string, json: string): void {
  // Some clients send queries by GET, and a cache's answer must not be cached again.
  response.writeHead(status, [
    'content-type',
    contentType,
    'content-length',
    Buffer.byteLength(json),
    'cache-control',
    'no-store',
  ]);
  // A slow reader must not keep a large string on the JavaScript heap.
  response.end(json.length > LIMITS.smallMessageBytes ? Buffer.from(json) : json);
}

export function refuse(response: ServerResponse, { status, code, message, headers }: Refusal): void {
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value ?? '');
  sendJson(response, status, JSON_TYPE, JSON.stringify({ errors: [{ message, extensions: { code } }] }));
  discardBody(response.req);
}

/** Answers with a refusal as it is. Any other error is a fault: it is reported, and shown without its details. */
export function fail(response: ServerResponse, error: unknown, reportFault: ReportFault): void {
  if (!(error instanceof Refusal)) reportFault(error);
  if (response.headersSent) response.destroy();
  else refuse(response, error instanceof Refusal ? error : UNEXPECTED);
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
