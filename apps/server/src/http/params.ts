import { isUtf8 } from 'node:buffer';
import type { ServerResponse } from 'node:http';
import { LIMITS } from '@ebbcache/api';
import { type Quota, Reservation, transitBytesOf } from '@ebbcache/dispatch';
import { HttpError } from './responses';

/** As the client sent them: no field's type is checked yet. */
export type Params = Record<'query' | 'operationName' | 'variables' | 'extensions', unknown>;

/** Nothing else runs: a form's types need no preflight, so any page could send them. */
const JSON_BODY = /^application\/(graphql\+)?json\s*(;\s*charset="?utf-?8"?\s*)?;?$/i;

const badRequest = (message: string): HttpError => new HttpError(400, 'BAD_REQUEST', message);

const bodyTooLarge = (maxBytes: number): HttpError =>
  new HttpError(413, 'TOO_LARGE', `The request body is over ${maxBytes} bytes (${maxBytes / 2 ** 20} MiB).`);

export function paramsOfUrl(url: string): Params {
  const start = url.indexOf('?');
  const search = new URLSearchParams(start < 0 ? '' : url.slice(start));
  const json = (name: string): unknown => parseJson(search.get(name) || 'null', `The "${name}" parameter`);
  return {
    query: search.get('query') || undefined,
    operationName: search.get('operationName') || undefined,
    variables: json('variables'),
    extensions: json('extensions'),
  };
}

export function paramsOfBody(body: Buffer): Params {
  if (!isUtf8(body)) throw badRequest('The request body is not UTF-8.');
  const params = parseJson(body.toString(), 'The request body');
  if (!isRecord(params)) throw badRequest('The request body must be one JSON object, with a "query".');
  // GraphQL over HTTP says to ignore any other property, such as Relay's id.
  const { query, operationName, variables, extensions } = params;
  return { query, operationName: operationName === '' ? undefined : operationName, variables, extensions };
}

/** Calls `onBody` or `onRefusal`, or neither if the client leaves. Callbacks spare the hot path a promise. */
export function readJsonBody(
  response: ServerResponse,
  maxBytes: number,
  transit: Quota,
  onBody: (chunks: Buffer[]) => void,
  onRefusal: (refusal: Error) => void,
): void {
  const request = response.req;
  if (!JSON_BODY.test(request.headers['content-type'] ?? '')) {
    onRefusal(new HttpError(415, 'BAD_REQUEST', 'A POST must have "Content-Type: application/json", in UTF-8.'));
    return;
  }
  if (Number(request.headers['content-length']) > maxBytes) {
    onRefusal(bodyTooLarge(maxBytes));
    return;
  }
  const chunks: Buffer[] = [];
  let receivedBytes = 0;
  let reservation: Reservation | undefined;
  const finish = (): void => onBody(chunks);
  const receive = (chunk: Buffer): void => {
    chunks.push(chunk);
    receivedBytes += chunk.length;
    if (receivedBytes <= LIMITS.smallMessageBytes) return;
    if (!reservation) {
      reservation = new Reservation(transit);
      response.once('close', () => reservation?.release());
    }
    const refusal =
      receivedBytes > maxBytes ? bodyTooLarge(maxBytes) : reservation.tryResize(transitBytesOf(receivedBytes));
    if (!refusal) return;
    request.off('data', receive).off('end', finish);
    chunks.length = 0;
    reservation.release();
    onRefusal(refusal);
  };
  request.on('data', receive).on('end', finish);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw badRequest(`${what} is not valid JSON: ${(error as Error).message}`);
  }
}
