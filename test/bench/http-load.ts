import { connect } from 'node:net';
import type { RecordableHistogram } from 'node:perf_hooks';

// On bare sockets, because Node's HTTP clients cost more CPU than the servers under test, and could not keep them busy.

/** A request's bytes, and the ASCII body that must come back with status 200. */
export interface Exchange {
  request: Buffer;
  expectedBody: string;
}

export interface HttpLoad {
  port: number;
  connections: number;
  /** Taken in turn, round and round. */
  exchanges: readonly Exchange[];
}

const SILENCE_LIMIT_MS = 10_000;
const MAX_RESPONSE_BYTES = 1024 * 1024;
const HEAD_END = '\r\n\r\n';
const CONTENT_LENGTH = /\r\ncontent-length: *(\d+)/i;

export function graphqlPost(token: string, params: object, expectedData: object): Exchange {
  const body = JSON.stringify(params);
  const head = [
    'POST /graphql HTTP/1.1',
    'host: 127.0.0.1',
    `authorization: Bearer ${token}`,
    'content-type: application/json',
    `content-length: ${Buffer.byteLength(body)}`,
  ].join('\r\n');
  return { request: Buffer.from(head + HEAD_END + body), expectedBody: JSON.stringify({ data: expectedData }) };
}

/** Keeps one request in flight on each connection while `goOn` agrees. Any wrong answer fails the whole run. */
export async function sendHttpLoad(
  { port, connections, exchanges }: HttpLoad,
  goOn: (sent: number) => boolean,
  latenciesNs?: RecordableHistogram,
): Promise<void> {
  let sent = 0;
  const next = (): Exchange | undefined => (goOn(sent) ? exchanges[sent++ % exchanges.length] : undefined);
  await Promise.all(Array.from({ length: connections }, () => converse(port, next, latenciesNs)));
}

function converse(port: number, next: () => Exchange | undefined, latenciesNs?: RecordableHistogram): Promise<void> {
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
      sentAtMs = performance.now();
      socket.write(exchange.request);
    };

    const receive = (text: string): void => {
      received += text;
      const body = completeBody(received);
      if (body === undefined && received.length <= MAX_RESPONSE_BYTES) return;
      if (body !== expectedBody || !received.startsWith('HTTP/1.1 200 ')) {
        socket.destroy(new Error(`Expected ${expectedBody}, and got ${JSON.stringify(received.slice(0, 600))}`));
        return;
      }
      latenciesNs?.record(Math.ceil((performance.now() - sentAtMs) * 1e6));
      send();
    };

    const socket = connect({ host: '127.0.0.1', port, noDelay: true, timeout: SILENCE_LIMIT_MS }, send)
      .on('data', (bytes) => receive(bytes.toString('latin1')))
      .on('timeout', () => socket.destroy(new Error(`No answer came in ${SILENCE_LIMIT_MS / 1000} s.`)))
      .on('end', () => reject(new Error('The server closed a connection.')))
      .on('error', reject);
  });
}

/** Undefined while more is to come. */
function completeBody(response: string): string | undefined {
  const headEnd = response.indexOf(HEAD_END);
  if (headEnd < 0) return undefined;
  const body = response.slice(headEnd + HEAD_END.length);
  return body.length < Number(CONTENT_LENGTH.exec(response)?.[1] ?? 0) ? undefined : body;
}
