import type { ServerResponse } from 'node:http';
import { type Context, findOverlongList, formatResult, serializeResult } from '@ebbcache/api';
import type { ExecutionResult } from 'graphql';
import { sendAtEndOfTurn } from '../http/outbox';
import { isRecord, type Params } from '../http/params';
import { fail, JSON_TYPE } from '../http/responses';
import type { Api } from './api';

const GRAPHQL_RESPONSE_TYPE = 'application/graphql-response+json; charset=utf-8';
/** Yoga answers in the first JSON type that the client lists. Any Accept that does not start with one is left to it. */
const ACCEPTS_JSON_FIRST =
  /^(?:application\/json|\*\/\*|(application\/graphql-response\+json))(?:; ?charset=utf-8)?(?:,|$)/;

/**
 * Answers a well-formed request whose document is already compiled, without Yoga's Fetch adapter, which costs several
 * times what the operation does. Returns false, having run nothing, for a request that Yoga must answer.
 */
export function answerCompiled(api: Api, context: Context, response: ServerResponse, params: Params): boolean {
  const request = response.req;
  const accepted = ACCEPTS_JSON_FIRST.exec(request.headers.accept ?? '*/*');
  if (!accepted || !isPlain(params)) return false;
  const operation = api.documents.compiled(params.query, params.operationName ?? undefined);
  if (!operation || (operation.isMutation && request.method !== 'POST')) return false;
  const result = operation.run(context, params.variables);
  if (!result) return false;

  const send = (settled: ExecutionResult): void => {
    const json = serializeResult(formatResult(settled, api.reportFault));
    context.budget.settle(json.length);
    api.metrics.observeRequest(context.startedAtMs);
    sendAtEndOfTurn(response, accepted[1] ? GRAPHQL_RESPONSE_TYPE : JSON_TYPE, json);
  };
  if (result instanceof Promise) result.then(send).catch((fault) => fail(response, fault, api.reportFault));
  else send(result);
  return true;
}

interface PlainParams extends Params {
  query: string;
  operationName?: string | null;
  variables?: Record<string, unknown> | null;
}

function isPlain(params: Params): params is PlainParams {
  for (const name in params) {
    const value = params[name];
    if (value == null) continue;
    if (name === 'query' || name === 'operationName') {
      if (typeof value !== 'string') return false;
    } else if (name === 'variables') {
      if (!isRecord(value) || findOverlongList(value)) return false;
    } else if (name !== 'extensions' || !isRecord(value)) return false;
  }
  return params.query != null;
}
