import {
  type Context,
  findOverlongList,
  formatResult,
  type PreparedDocument,
  schema,
  serializeResult,
  subscribeSharing,
} from '@ebbcache/api';
import { type ExecutionResult, GraphQLError } from 'graphql';
import {
  createYoga,
  type GraphQLParams,
  isAsyncIterable,
  mapAsyncIterator,
  type Plugin,
  type YogaServerInstance,
} from 'graphql-yoga';
import type { Params } from '../http/params';
import type { Api } from './api';

export interface YogaRequestState {
  /** Read once, in front of both lanes. */
  sent: Params;
  context: Context;
  /** Called if the answer is a stream with no end of its own. */
  onSubscription(): void;
  prepared?: PreparedDocument;
}

export type Yoga = YogaServerInstance<YogaRequestState, Context>;

/** 400, or 200 for a client that accepts only application/json, as GraphQL over HTTP asks. */
const REQUEST_ERROR = { spec: true, status: 400 };

/** The general lane: first sightings, errors in the request, and SSE. */
export function createGeneralLane(api: Api): Yoga {
  return createYoga<YogaRequestState, Context>({
    schema,
    context: ({ context }) => context,
    plugins: [useSentParams(), useDocuments(api), useSharedFormat(api)],
    // Each of these is done in front of Yoga or by a plugin here, once for both lanes.
    cors: false,
    graphiql: false,
    landingPage: false,
    logging: false,
    maskedErrors: false,
    maxRequestBodySize: false,
    parserAndValidationCache: false,
  });
}

function useSentParams(): Plugin<object, YogaRequestState> {
  return {
    // Yoga checks the parameters' types next.
    onRequestParse: ({ serverContext, setRequestParser }) =>
      setRequestParser(() => serverContext.sent as GraphQLParams),
  };
}

function useDocuments({ documents }: Api): Plugin<YogaRequestState & { params: GraphQLParams }> {
  return {
    onParse({ context, extendContext, setParseFn }) {
      setParseFn((query) => {
        const overlong = findOverlongList(context.params.variables);
        if (overlong) throw overlong;
        const prepared = documents.prepare(String(query));
        extendContext({ prepared });
        return prepared.ast;
      });
    },
    onSubscribe: ({ context, setSubscribeFn }) =>
      setSubscribeFn((args) => subscribeSharing(args, String(context.params.query))),
    onValidate: ({ context, setResult }) => setResult([...(context.prepared as PreparedDocument).errors]),
  };
}

function useSharedFormat({ reportFault }: Api): Plugin<object, YogaRequestState> {
  // The body is the shared formatter's. The errors left on the result only tell Yoga which status to send.
  function present(result: ExecutionResult): ExecutionResult & { stringify(): string } {
    const formatted = formatResult(result, reportFault);
    const errors = result.errors?.map(({ message, extensions }, index) => {
      const isFault = formatted.errors?.[index].extensions?.code === 'INTERNAL_SERVER_ERROR';
      const beforeExecution = isFault ? { status: 500 } : REQUEST_ERROR;
      const http = extensions?.http ?? (result.data === undefined ? beforeExecution : undefined);
      return new GraphQLError(message, { extensions: { http } });
    });
    return { errors, stringify: () => serializeResult(formatted) };
  }
  return {
    onResultProcess({ result, setResult, serverContext }) {
      if (isAsyncIterable(result)) {
        serverContext.onSubscription();
        setResult(mapAsyncIterator(result, present));
      } else setResult(Array.isArray(result) ? result.map(present) : present(result));
    },
  };
}
