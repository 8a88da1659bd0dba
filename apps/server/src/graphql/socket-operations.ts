import {
  type Context,
  createContext,
  findOverlongList,
  formatError,
  formatResult,
  isOversized,
  LIMITS,
  oversizedResult,
  schema,
} from '@ebbcache/api';
import type { Credential, Lifetime } from '@ebbcache/control';
import {
  type ExecutionArgs,
  type ExecutionResult,
  execute,
  type FormattedExecutionResult,
  GraphQLError,
  getOperationAST,
  locatedError,
  OperationTypeNode,
  subscribe,
} from 'graphql';
import { makeServer, type Server, type SubscribePayload } from 'graphql-ws';
import type { Api } from './api';
import type { SocketSession } from './socket-session';

interface SocketArgs extends ExecutionArgs {
  contextValue: Context;
  session: SocketSession;
  query: string;
  isSubscription: boolean;
}

/** A JSON escape turns one character into at most six bytes. */
const MAX_ESCAPE_GROWTH = 6;

/** The graphql-ws protocol over the shared documents, limits and error format. */
export function createSocketServer(api: Api): Server<SocketSession> {
  return makeServer<Record<string, unknown>, SocketSession>({
    onConnect({ connectionParams, extra: session }) {
      const authorization = connectionParams?.authorization ?? connectionParams?.Authorization;
      const credential = api.services.credentials.authenticate(authorization);
      if (credential) session.signIn(credential);
      return credential !== undefined;
    },
    onSubscribe({ extra: session, subscriptions }, id, payload) {
      try {
        return admit(api, session, payload, session.operationLifetimes.of(id, subscriptions));
      } catch (error) {
        return [locatedError(error, undefined)];
      }
    },
    // graphql-ws hands on the very object that onSubscribe returned.
    execute: (args) => run(api, args as SocketArgs),
    subscribe: (args) => (args as SocketArgs).session.track(() => subscribe(args)),
    onComplete: ({ extra: session }) => session.finish(),
    onError: (_socket, _id, _payload, errors) => errors.map((error) => formatError(error, api.reportFault)),
    onNext: (_socket, _id, _payload, args, result) => present(api, args as SocketArgs, result as ExecutionResult),
  });
}

function admit(
  api: Api,
  session: SocketSession,
  payload: SubscribePayload,
  lifetime: Lifetime,
): SocketArgs | readonly GraphQLError[] {
  const { query, operationName, variables } = payload;
  const overlong = findOverlongList(variables);
  if (overlong) throw overlong;
  const { ast, errors } = api.documents.prepare(query);
  if (errors.length > 0) return errors;
  const operation = getOperationAST(ast, operationName);
  if (!operation) {
    const extensions = { code: 'OPERATION_RESOLUTION_FAILURE' };
    throw new GraphQLError('Could not determine what operation to execute.', { extensions });
  }
  const isSubscription = operation.operation === OperationTypeNode.SUBSCRIPTION;
  session.admit(isSubscription);
  // graphql-ws runs no operation before onConnect has accepted a credential.
  const contextValue = createContext(api.services, session.credential as Credential, lifetime);
  return {
    schema,
    document: ast,
    operationName,
    variableValues: variables,
    contextValue,
    session,
    query,
    isSubscription,
  };
}

function run(api: Api, args: SocketArgs): ExecutionResult | Promise<ExecutionResult> {
  const { session, contextValue, query, operationName, variableValues } = args;
  return session.whenThereIsRoom(contextValue.budget, () => {
    const compiled = api.documents.compiled(query, operationName ?? undefined);
    return compiled?.run(contextValue, variableValues) ?? execute(args);
  });
}

function present(
  api: Api,
  { contextValue, isSubscription }: SocketArgs,
  result: ExecutionResult,
): FormattedExecutionResult {
  if (!isSubscription) api.metrics.observeRequest(contextValue.startedAtMs);
  const formatted = formatResult(result, api.reportFault);
  const mayBeOversized = contextValue.budget.spentBytes * MAX_ESCAPE_GROWTH > LIMITS.responseBytes;
  return mayBeOversized && isOversized(JSON.stringify(formatted)) ? oversizedResult() : formatted;
}
