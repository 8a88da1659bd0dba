import { Context, formatError, schema } from '@ebbcache/api';
import { mapAnswer, runToEnd } from '@ebbcache/commands';
import { EndSignal } from '@ebbcache/control';
import { graphql, isIntrospectionType, isObjectType, lexicographicSortSchema } from 'graphql';
import { expect } from 'vitest';
import type { Answer } from '../../../../test/support/server';
import { connectClient } from '../../../../test/support/websocket';
import { type InProcess, serveInProcess } from '../support/in-process';

export interface Request {
  query: string;
  variables?: object;
  operationName?: string;
  method?: 'GET' | 'POST';
  accept?: string;
}

/** An Accept that gives JSON, and that the server leaves to Yoga. */
const THROUGH_YOGA = 'text/html, ';

/** A copy of the schema whose resolvers give only what graphql-js takes: no sliced work, and no text as bytes. */
const plainSchema = lexicographicSortSchema(schema);
const plain = (value: unknown) => (Buffer.isBuffer(value) ? value.toString() : value);
for (const type of Object.values(plainSchema.getTypeMap())) {
  if (!isObjectType(type) || isIntrospectionType(type)) continue;
  for (const field of Object.values(type.getFields())) {
    const { resolve } = field;
    if (resolve) field.resolve = (...args) => mapAnswer(runToEnd(resolve(...args)), plain);
  }
}

async function byGraphqlJs({ services }: InProcess, { query, variables, operationName }: Request): Promise<Answer> {
  const contextValue = new Context(services, services.credentials.admin, new EndSignal());
  const variableValues = JSON.parse(JSON.stringify(variables ?? {}));
  const { data, errors } = await graphql({
    schema: plainSchema,
    source: query,
    variableValues,
    operationName,
    contextValue,
  });
  contextValue.reply.release();
  // The text of a fault is the same either way, and the other servers report it.
  return JSON.parse(JSON.stringify({ data, errors: errors?.map((error) => formatError(error, () => undefined)) }));
}

async function overHttp(server: InProcess, { method = 'POST', accept = '*/*', ...params }: Request, prefix = '') {
  const search = Object.entries(params).map(([name, value]) => [
    name,
    name === 'variables' ? JSON.stringify(value) : value,
  ]);
  const headers = { ...server.headers, accept: prefix + accept };
  const response = await (method === 'POST'
    ? server.post(params, headers)
    : fetch(`${server.url}/graphql?${new URLSearchParams(search)}`, { headers }));
  const { date: _date, ...received } = Object.fromEntries(response.headers);
  return { status: response.status, headers: received, body: await response.text() };
}

/** Servers with one clock and the same keys: one for each way to the executor, and one for graphql-js as a reference. */
export async function startRoutes() {
  const [direct, yoga, socket, reference] = await Promise.all([1, 2, 3, 4].map(() => serveInProcess()));
  const servers = [direct, yoga, socket, reference];
  for (const { store } of servers) {
    store.set('a', 'one');
    store.set('b', '2', { ttl: 60 });
    store.putMembers('hash', 'HASH', [['f', 'v']]);
    store.push(
      'list',
      'right',
      Array.from({ length: 200 }, (_, index) => `item ${index}`),
    );
    store.putMembers('set', 'SET', [['x', '']]);
    store.putMembers('zset', 'ZSET', Object.entries({ low: -0.5, high: 1e21 }));
  }
  const client = connectClient(socket);

  /** Fails unless all answer alike. graphql-js has no limits, so it is left out of a request that passes one. */
  async function compare(request: Request, isWithinLimits = true) {
    const [response, yogas] = await Promise.all([overHttp(direct, request), overHttp(yoga, request, THROUGH_YOGA)]);
    expect(yogas).toEqual(response);
    const answer: Answer = response.headers['content-type'].includes('json') ? JSON.parse(response.body) : {};
    // The method and the Accept header have no twin elsewhere.
    if (request.method || request.accept) return { answer, ...response };
    const other = await client.send(request.query, request.variables, request.operationName);
    expect(JSON.stringify(other)).toBe(JSON.stringify(answer));
    if (isWithinLimits) {
      const expected = await byGraphqlJs(reference, request);
      expect(answer.data).toEqual(expected.data);
      // The errors of a request that did not run are in our own words.
      if (answer.data !== undefined) expect(answer.errors).toEqual(expected.errors);
    }
    return { answer, ...response };
  }

  return { servers, compare };
}
