import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Params, paramsOfBody, paramsOfUrl, readJsonBody } from '../http/params';
import { Refusal, refuse } from '../http/responses';
import type { Api } from './api';
import { answerCompiled } from './compiled-lane';
import { createGeneralLane, type Yoga } from './yoga';

const UNAUTHENTICATED = new Refusal(
  401,
  'UNAUTHENTICATED',
  'The credential is missing or wrong. Send the header "Authorization: Bearer TOKEN".',
  { 'www-authenticate': 'Bearer' },
);
const WRONG_METHOD = new Refusal(405, 'BAD_REQUEST', 'GraphQL takes GET and POST.', { allow: 'GET, POST' });
const STALLED_READER_MS = 30_000;

/** /graphql over HTTP and SSE: checks the credential, reads the request, and picks a lane. */
export class HttpEndpoint {
  private readonly yoga: Yoga;
  private readonly streams = new Set<() => void>();

  constructor(private readonly api: Api) {
    this.yoga = createGeneralLane(api);
  }

  handle(request: IncomingMessage, response: ServerResponse): void {
    if (!this.api.authenticate(request.headers.authorization)) refuse(response, UNAUTHENTICATED);
    else if (request.method === 'GET') this.answer(request, response, undefined);
    else if (request.method !== 'POST') refuse(response, WRONG_METHOD);
    else {
      readJsonBody(
        request,
        (body) => this.answer(request, response, body),
        (refusal) => refuse(response, refusal),
      );
    }
  }

  /** Ends the open subscriptions with no `complete` event, so that their clients reconnect. */
  endStreams(): void {
    for (const end of this.streams) end();
  }

  private answer(request: IncomingMessage, response: ServerResponse, body: Buffer | undefined): void {
    try {
      const params = body ? paramsOfBody(body) : paramsOfUrl(request.url ?? '');
      if (answerCompiled(this.api, request, response, params)) return;
      this.answerWithYoga(request, response, params).catch((error) => this.fail(response, error));
    } catch (error) {
      this.fail(response, error);
    }
  }

  private async answerWithYoga(request: IncomingMessage, response: ServerResponse, sent: Params): Promise<void> {
    const init = { method: request.method, headers: { accept: request.headers.accept ?? '*/*' } };
    const answer = await this.yoga.fetch('http://ebbcache/graphql', init, { sent });
    const headers = { ...Object.fromEntries(answer.headers), 'cache-control': 'no-store' };
    const isStream = /^(text\/event-stream|multipart\/)/.test(answer.headers.get('content-type') ?? '');
    if (isStream && answer.body) await this.stream(answer.body, response.writeHead(answer.status, headers));
    else {
      const text = await answer.text();
      response.writeHead(answer.status, { ...headers, 'content-length': Buffer.byteLength(text) }).end(text);
    }
  }

  /** Pulls only as fast as the client reads, and cancels the subscription however the response ends. */
  private async stream(body: ReadableStream<Uint8Array>, response: ServerResponse): Promise<void> {
    const ended = new AbortController();
    const end = (): void => ended.abort();
    ended.signal.onabort = () => body.cancel().catch(this.api.reportFault);
    this.streams.add(end);
    if (response.once('close', end).destroyed) end();
    try {
      for await (const chunk of body) {
        if (response.write(chunk)) continue;
        const stalled = setTimeout(end, STALLED_READER_MS);
        await once(response, 'drain', { signal: ended.signal }).finally(() => clearTimeout(stalled));
      }
    } catch (error) {
      if (!ended.signal.aborted) throw error;
    } finally {
      this.streams.delete(end);
      response.off('close', end);
    }
    if (ended.signal.aborted && response.writableNeedDrain) response.destroy();
    else response.end();
  }

  private fail(response: ServerResponse, error: unknown): void {
    if (!(error instanceof Refusal)) this.api.reportFault(error);
    if (response.headersSent) response.destroy();
    else
      refuse(
        response,
        error instanceof Refusal ? error : new Refusal(500, 'INTERNAL_SERVER_ERROR', 'Unexpected error.'),
      );
  }
}
