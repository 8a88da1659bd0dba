import { once } from 'node:events';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { byteLengthOf, type Context, type PreparedDocument } from '@ebbcache/api';
import { Reservation, transitBytesOf } from '@ebbcache/dispatch';
import type { Params } from '../http/params';
import { HttpError } from '../http/responses';
import type { Api } from './api';
import { LongAnswers } from './long-answers';
import { createYogaServer, type Yoga } from './yoga';

const NOT_ACCEPTABLE = new HttpError(
  406,
  'BAD_REQUEST',
  'Accept must allow application/json or application/graphql-response+json, in UTF-8. ' +
    'A subscription needs text/event-stream, or a WebSocket.',
);
/** One item of an Accept header that Yoga can satisfy. */
const ANSWERABLE_TYPE =
  /^(\*\/\*|application\/(\*|json|graphql-response\+json)|text\/(\*|event-stream)|multipart\/(\*|mixed))(;(?!.*charset=(?!utf-8(;|$)))|$)/;
/** Yoga works in promises, where the scheduler cannot time it. This is about what it takes for a request. */
const YOGA_REQUEST_MS = 1;
/** Its request, its response and its streams. */
const YOGA_HEAP_BYTES = 24 * 1024;

/** Hands a request to Yoga, and writes out its answer. */
export class YogaEndpoint {
  private readonly yoga: Yoga;
  private readonly subscriptions = new Set<AbortController>();
  private isStopping = false;

  constructor(private readonly api: Api) {
    this.yoga = createYogaServer(api.services);
  }

  /** Resolves once all of the answer is written, or its subscription has ended. */
  async answer(
    context: Context,
    response: ServerResponse,
    sent: Params,
    document: PreparedDocument | Error | undefined,
  ): Promise<void> {
    const request = response.req;
    const accept = (request.headers.accept || '*/*').toLowerCase().replace(/\s/g, '');
    // Yoga would run a mutation first, and only then find that it cannot answer.
    if (!accept.split(',').some((type) => ANSWERABLE_TYPE.test(type))) throw NOT_ACCEPTABLE;
    context.holdHeap(YOGA_HEAP_BYTES);
    this.api.services.scheduler.charge(context.account.share, YOGA_REQUEST_MS);
    let isSubscription = false;
    const onSubscription = (): void => {
      isSubscription = true;
    };
    const longAnswers = new LongAnswers();
    const init = { method: request.method, headers: { accept } };
    const state = { sent, document, context, longAnswers, onSubscription };
    const answer = await this.yoga.fetch('http://ebbcache/graphql', init, { state });
    if (answer.status === NOT_ACCEPTABLE.status) throw NOT_ACCEPTABLE;
    const headers: OutgoingHttpHeaders = { 'cache-control': 'no-store' };
    for (const name of ['content-type', 'allow']) {
      const value = answer.headers.get(name);
      if (value) headers[name] = value;
    }
    if (isSubscription && answer.body) {
      await this.stream(answer.body, response.writeHead(answer.status, headers), longAnswers, context);
      return;
    }
    const chunks = longAnswers.fillIn(Buffer.from(await answer.text()));
    this.api.metrics.observeRequest(context.startedAtMs);
    response.writeHead(answer.status, { ...headers, 'content-length': byteLengthOf(chunks) }).cork();
    for (const chunk of chunks) response.write(chunk);
    response.end();
  }

  /** Ends the open subscriptions with no `complete` event, so that their clients reconnect. */
  stop(): void {
    this.isStopping = true;
    for (const subscription of this.subscriptions) subscription.abort();
  }

  /** Pulls only as fast as the client reads, and cancels the subscription however the response ends. */
  private async stream(
    body: ReadableStream<Uint8Array>,
    response: ServerResponse,
    longAnswers: LongAnswers,
    context: Context,
  ): Promise<void> {
    const subscription = new AbortController();
    const { signal } = subscription;
    const unsent = new Reservation(context.account.transit);
    const end = (): void => subscription.abort();
    signal.onabort = () => body.cancel().catch(this.api.services.reportFault);
    this.subscriptions.add(subscription);
    if (response.once('close', end).destroyed || this.isStopping) end();
    try {
      for await (const part of body) {
        for (const chunk of longAnswers.fillIn(part)) response.write(chunk);
        unsent.force(transitBytesOf(response.writableLength));
        if (response.writableNeedDrain) await once(response, 'drain', { signal });
        unsent.release();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      unsent.release();
      this.subscriptions.delete(subscription);
      response.off('close', end);
    }
    if (signal.aborted && response.writableLength > 0) response.destroy();
    else response.end();
  }
}
