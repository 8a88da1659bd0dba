import { connect } from 'node:net';
import type { RecordableHistogram } from 'node:perf_hooks';

// On bare sockets, because Node's HTTP clients cost more CPU than the servers under test, and could not keep them busy.

/** A request's bytes, and the ASCII body that must come back. */
export interface Exchange {
  request: Buffer;
  expectedBody: string;
}

/** The body of a whole response, or undefined while more is to come. A failure's body must differ from any expected. */
export type ReadBody = (response: string) => string | undefined;

export interface Load {
  port: number;
  connections: number;
  /** The nth request of a run. */
  exchange(sent: number): Exchange;
  readBody?: ReadBody;
  /** A fixed rate for all connections together. Without it, each answer sends the next request. */
  perSecond?: number;
}

const SILENCE_LIMIT_MS = 10_000;
const MAX_RESPONSE_BYTES = 1024 * 1024;
const HEAD_END = '\r\n\r\n';
const CONTENT_LENGTH = /\r\ncontent-length: *(\d+)/i;

/** Round and round. */
export const inTurn =
  <T>(items: readonly T[]) =>
  (sent: number): T =>
    items[sent % items.length];

export function graphqlPost(token: string, params: object, expectedData: object, headers: string[] = []): Exchange {
  const body = JSON.stringify(params);
  const head = [
    'POST /graphql HTTP/1.1',
    'host: 127.0.0.1',
    `authorization: Bearer ${token}`,
    'content-type: application/json',
    `content-length: ${Buffer.byteLength(body)}`,
    ...headers,
  ].join('\r\n');
  return { request: Buffer.from(head + HEAD_END + body), expectedBody: JSON.stringify({ data: expectedData }) };
}

export const readHttpBody: ReadBody = (response) => {
  const headEnd = response.indexOf(HEAD_END);
  if (headEnd < 0) return undefined;
  const body = response.slice(headEnd + HEAD_END.length);
  if (body.length < Number(CONTENT_LENGTH.exec(response)?.[1] ?? 0)) return undefined;
  return response.startsWith('HTTP/1.1 200 ') ? body : response;
};

/** Of a bulk string in Valkey's protocol. */
export const readRespBody: ReadBody = (response) => {
  const start = response.indexOf('\r\n') + 2;
  if (start < 2 || response.length < start + Number.parseInt(response.slice(1), 10) + 2) return undefined;
  return response.slice(start, -2);
};

/** Keeps one request in flight on each connection while `goOn` agrees. Any wrong answer fails the whole run. */
export async function sendLoad(
  { port, connections, exchange, readBody = readHttpBody, perSecond }: Load,
  goOn: (sent: number) => boolean,
  latenciesNs?: RecordableHistogram,
): Promise<void> {
  let sent = 0;
  const next = (): Exchange | undefined => (goOn(sent) ? exchange(sent++) : undefined);
  const nextDueAtMs = perSecond ? timetable(perSecond) : undefined;
  await Promise.all(
    Array.from({ length: connections }, () => converse(port, next, nextDueAtMs, readBody, latenciesNs)),
  );
}

/** Gives evenly spaced times, from that of the first call. */
function timetable(perSecond: number): () => number {
  let dueAtMs: number | undefined;
  return () => {
    dueAtMs = dueAtMs === undefined ? performance.now() : dueAtMs + 1000 / perSecond;
    return dueAtMs;
  };
}

function converse(
  port: number,
  next: () => Exchange | undefined,
  nextDueAtMs: (() => number) | undefined,
  readBody: ReadBody,
  latenciesNs?: RecordableHistogram,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let expectedBody = '';
    let received = '';
    let sentAtMs = 0;

    const send = (): void => {
      const exchange = next();
      if (!exchange) {
        socket.destroy();
        resolve();
        return;
      }
      expectedBody = exchange.expectedBody;
      received = '';
      const nowMs = performance.now();
      const dueAtMs = nextDueAtMs?.() ?? nowMs;
      if (dueAtMs > nowMs) setTimeout(() => write(exchange, performance.now()), dueAtMs - nowMs);
      // One that had to wait for a free connection counts that wait, or a stall would hide its own victims.
      else write(exchange, dueAtMs);
    };

    const write = ({ request }: Exchange, timedFromMs: number): void => {
      sentAtMs = timedFromMs;
      socket.write(request);
    };

    const buffer = Buffer.allocUnsafe(64 * 1024);
    const receive = (byteCount: number): boolean => {
      received += buffer.toString('latin1', 0, byteCount);
      const body = readBody(received);
      if (body === expectedBody) {
        latenciesNs?.record(Math.ceil((performance.now() - sentAtMs) * 1e6));
        send();
      } else if (body !== undefined || received.length > MAX_RESPONSE_BYTES) {
        socket.destroy(new Error(`Expected ${expectedBody}, and got ${JSON.stringify(received.slice(0, 600))}`));
      }
      return true;
    };

    const onread = { buffer, callback: receive };
    const socket = connect({ host: '127.0.0.1', port, noDelay: true, timeout: SILENCE_LIMIT_MS, onread }, send)
      .on('timeout', () => socket.destroy(new Error(`No answer came in ${SILENCE_LIMIT_MS / 1000} s.`)))
      .on('end', () => reject(new Error('The server closed a connection.')))
      .on('error', reject);
  });
}
