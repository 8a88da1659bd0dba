import { once } from 'node:events';
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { type Context, createContext, maxRequestBytes } from '@ebbcache/api';
import { type Params, paramsOfBody, paramsOfUrl, readJsonBody } from '../http/params';
import { fail, Refusal, refuse, UNAUTHENTICATED } from '../http/responses';
import type { Api } from './api';
import { answerCompiled } from './compiled-lane';
import { StreamLifetime } from './stream-lifetime';
import { createGeneralLane, type Yoga } from './yoga';

const WRONG_METHOD = new Refusal(405, 'BAD_REQUEST', 'GraphQL takes GET and POST.', { allow: 'GET, POST' });
const NOT_ACCEPTABLE = new Refusal(
  406,
  'BAD_REQUEST',
  'Accept must allow application/json or application/graphql-response+json, in UTF-8. ' +
    'A subscription needs text/event-stream, or a WebSocket.',
);
/** One item of an Accept header that Yoga can satisfy. */
const ANSWERABLE_TYPE =
  /^(\*\/\*|application\/(\*|json|graphql-response\+json)|text\/(\*|event-stream)|multipart\/(\*|mixed))(;(?!.*charset=(?!utf-8(;|$)))|$)/;

/** /graphql over HTTP and SSE: checks the credential, reads the request, and picks a lane. */
export class HttpEndpoint {
  private readonly yoga: Yoga;
  private readonly subscriptions = new Set<AbortController>();
  private isStopping = false;

  constructor(private readonly api: Api) {
    this.yoga = createGeneralLane(api);
  }

  handle(request: IncomingMessage, response: ServerResponse): void {
    const { services } = this.api;
    const credential = this.api.admissions.authenticate(request.socket, request.headers.authorization);
    if (!credential) {
      refuse(response, UNAUTHENTICATED);
      return;
    }
    const context = createContext(services, credential, new StreamLifetime(response));
    if (request.method === 'GET') this.answer(context, response, undefined);
    else if (request.method !== 'POST') refuse(response, WRONG_METHOD);
    else {
      readJsonBody(
        response,
        maxRequestBytes(credential),
        services.transit,
        (body) => this.answer(context, response, body),
        (refusal) => refuse(response, refusal),
      );
    }
  }

  /** Ends the open subscriptions with no `complete` event, so that their clients reconnect. */
  stop(): void {
    this.isStopping = true;
    for (const subscription of this.subscriptions) subscription.abort();
  }

  private answer(context: Context, response: ServerResponse, body: Buffer | undefined): void {
    try {
      const params = body ? paramsOfBody(body) : paramsOfUrl(response.req.url ?? '');
      if (answerCompiled(this.api, context, response, params)) return;
      this.answerWithYoga(context, response, params).catch((error) => fail(response, error, this.api.reportFault));
    } catch (error) {
      fail(response, error, this.api.reportFault);
    }
  }

  private async answerWithYoga(context: Context, response: ServerResponse, sent: Params): Promise<void> {
    const request = response.req;
    const accept = (request.headers.accept || '*/*').toLowerCase().replace(/\s/g, '');
    // Yoga would run a mutation first, and only then find that it cannot answer.
    if (!accept.split(',').some((type) => ANSWERABLE_TYPE.test(type))) throw NOT_ACCEPTABLE;
    let isSubscription = false;
    const onSubscription = (): void => {
      isSubscription = true;
    };
    const init = { method: request.method, headers: { accept } };
    const answer = await this.yoga.fetch('http://ebbcache/graphql', init, { sent, context, onSubscription });
    if (answer.status === NOT_ACCEPTABLE.status) throw NOT_ACCEPTABLE;
    const headers: OutgoingHttpHeaders = { 'cache-control': 'no-store' };
    for (const name of ['content-type', 'allow']) {
      const value = answer.headers.get(name);
      if (value) headers[name] = value;
    }
    if (isSubscription && answer.body) await this.stream(answer.body, response.writeHead(answer.status, headers));
    else {
      const text = await answer.text();
      this.api.metrics.observeRequest(context.startedAtMs);
      const bytes = Buffer.from(text);
      context.budget.settle(bytes.length);
      response.writeHead(answer.status, { ...headers, 'content-length': bytes.length }).end(bytes);
    }
  }

  /** Pulls only as fast as the client reads, and cancels the subscription however the response ends. */
  private async stream(body: ReadableStream<Uint8Array>, response: ServerResponse): Promise<void> {
    const subscription = new AbortController();
    const { signal } = subscription;
    const end = (): void => subscription.abort();
    signal.onabort = () => body.cancel().catch(this.api.reportFault);
    this.subscriptions.add(subscription);
    if (response.once('close', end).destroyed || this.isStopping) end();
    try {
      for await (const chunk of body) if (!response.write(chunk)) await once(response, 'drain', { signal });
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.subscriptions.delete(subscription);
      response.off('close', end);
    }
    if (signal.aborted && response.writableLength > 0) response.destroy();
    else response.end();
  }
}
