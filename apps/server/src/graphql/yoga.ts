import {
  type Context,
  errorsAsJson,
  execute,
  formatError,
  type Json,
  type Operation,
  type PreparedDocument,
  RequestErrors,
  type Services,
  schema,
  subscribe,
  type Variables,
} from '@ebbcache/api';
import type { Feed } from '@ebbcache/commands';
import { type ExecutionResult, GraphQLError } from 'graphql';
import { createYoga, type GraphQLParams, isAsyncIterable, type Plugin, type YogaServerInstance } from 'graphql-yoga';
import type { Params } from '../http/params';
import type { LongAnswers } from './long-answers';

export interface YogaRequestState {
  /** Read once, in front of Yoga. */
  sent: Params;
  /** Or why it has none. Undefined if the query is no string, which Yoga refuses. */
  document: PreparedDocument | Error | undefined;
  context: Context;
  longAnswers: LongAnswers;
  /** Called if the answer is a stream with no end of its own. */
  onSubscription(): void;
}

type ServerContext = { state: YogaRequestState };
export type Yoga = YogaServerInstance<ServerContext, object>;

/** An answer that is JSON already. Its errors only tell Yoga which status to send. */
type Printed = ExecutionResult & { stringify(): string };

/** 400, or 200 for a client that accepts only application/json, as GraphQL over HTTP asks. */
const REQUEST_ERROR = { spec: true, status: 400 };
/** About what Yoga takes to frame an event, which the scheduler cannot time. */
const YOGA_EVENT_MS = 0.05;

/** Yoga checks the parameters, negotiates the type and frames streams. The documents and the executor are ours. */
export function createYogaServer(services: Services): Yoga {
  return createYoga<ServerContext>({
    schema,
    plugins: [usePreparedRequest(), useExecutor(services), useErrorFormat(services)],
    // Each of these is done in front of Yoga or by a plugin here, once for every transport.
    cors: false,
    graphiql: false,
    landingPage: false,
    logging: false,
    maskedErrors: false,
    maxRequestBodySize: false,
    parserAndValidationCache: false,
  });
}

function usePreparedRequest(): Plugin<ServerContext, ServerContext> {
  return {
    // Yoga checks the parameters' types next.
    onRequestParse: ({ serverContext, setRequestParser }) =>
      setRequestParser(() => serverContext.state.sent as GraphQLParams),
    onParse: ({ context: { state }, setParseFn }) =>
      setParseFn(() => {
        if (state.document instanceof Error) throw state.document;
        return (state.document as PreparedDocument).ast;
      }),
    onValidate: ({ context, setResult }) => setResult([...(context.state.document as PreparedDocument).errors]),
  };
}

function useExecutor({ scheduler, reportFault }: Services): Plugin<ServerContext, ServerContext> {
  // By now Yoga has refused a request that names no operation, or whose variables are no object.
  const requestOf = ({ sent, document, context }: YogaRequestState): [Operation, Variables, Context] => [
    (document as PreparedDocument).operation((sent.operationName as string) ?? undefined) as Operation,
    (sent.variables as Variables) ?? {},
    context,
  ];
  const printed = ({ longAnswers }: YogaRequestState, json: Json): Printed => ({
    stringify: () => longAnswers.textFor(json),
  });
  const refused = (error: unknown): Printed => {
    if (!(error instanceof RequestErrors)) throw error;
    return withStatus(errorsAsJson(error.errors, reportFault), { status: 400 });
  };

  function resultsOf(state: YogaRequestState, feed: Feed<Json>): AsyncIterableIterator<Printed> {
    const { share } = state.context.account;
    state.onSubscription();
    const results: AsyncIterableIterator<Printed> = {
      [Symbol.asyncIterator]: () => results,
      async next() {
        const json = await scheduler.finish(share, feed.next(), true);
        scheduler.charge(share, YOGA_EVENT_MS);
        return json === undefined ? { done: true, value: undefined } : { value: printed(state, json) };
      },
      async return() {
        feed.close();
        return { done: true, value: undefined };
      },
    };
    return results;
  }

  return {
    onExecute: ({ args: { contextValue }, setExecuteFn }) =>
      setExecuteFn(() => {
        const { state } = contextValue;
        return scheduler
          .finish(state.context.account.share, execute(...requestOf(state)))
          .then((json) => printed(state, json), refused);
      }),
    onSubscribe: ({ args: { contextValue }, setSubscribeFn }) =>
      setSubscribeFn(() => {
        const { state } = contextValue;
        return scheduler
          .finish(state.context.account.share, subscribe(...requestOf(state)))
          .then(
            (feed) => (typeof feed === 'string' ? withStatus(feed, REQUEST_ERROR) : resultsOf(state, feed)),
            refused,
          );
      }),
  };
}

/** For the errors that Yoga raises itself, or passes on from the document. */
function useErrorFormat({ reportFault }: Services): Plugin<ServerContext, ServerContext> {
  return {
    onResultProcess({ result, setResult }) {
      if (isAsyncIterable(result) || Array.isArray(result) || result.stringify) return;
      const given = result.errors ?? [];
      const errors = given.map((error) => formatError(error, reportFault));
      const isFault = errors.some(({ extensions }) => extensions?.code === 'INTERNAL_SERVER_ERROR');
      const http = given[0]?.extensions?.http ?? (isFault ? { status: 500 } : REQUEST_ERROR);
      setResult(withStatus(JSON.stringify({ errors }), http));
    },
  };
}

function withStatus(json: string, http: object): Printed {
  return { errors: [new GraphQLError('', { extensions: { http } })], stringify: () => json };
}
