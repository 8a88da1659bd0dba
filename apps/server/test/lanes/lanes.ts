import { type CompiledOperation, Documents } from '@ebbcache/api';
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

class NeverCompiled extends Documents {
  override compiled() {
    return null;
  }
}

/** Compiles at first sight, and counts the requests that a compiled operation answered. */
class EagerlyCompiled extends Documents {
  answered = 0;

  override compiled(query: string, operationName: string | undefined): CompiledOperation | null {
    try {
      this.prepare(query);
    } catch {
      return null;
    }
    const operation = super.compiled(query, operationName) ?? super.compiled(query, operationName);
    if (!operation) return null;
    const run: CompiledOperation['run'] = (context, variables) => {
      const result = operation.run(context, variables);
      if (result) this.answered++;
      return result;
    };
    return { ...operation, run };
  }
}

async function overHttp(server: InProcess, { method = 'POST', accept = '*/*', ...params }: Request) {
  const search = Object.entries(params).map(([name, value]) => [
    name,
    name === 'variables' ? JSON.stringify(value) : value,
  ]);
  const response = await (method === 'POST'
    ? server.post(params, { accept })
    : fetch(`${server.url}/graphql?${new URLSearchParams(search)}`, { headers: { ...server.headers, accept } }));
  const { date: _date, ...headers } = Object.fromEntries(response.headers);
  return { status: response.status, headers, body: await response.text() };
}

/** Four servers with one clock and the same keys: each lane, over HTTP and over WebSocket. */
export async function startLanes() {
  const [httpDocuments, socketDocuments] = [new EagerlyCompiled(), new EagerlyCompiled()];
  const servers = await Promise.all(
    [new NeverCompiled(), httpDocuments, new NeverCompiled(), socketDocuments].map((documents) =>
      serveInProcess({ documents }),
    ),
  );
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
  const sockets = servers.slice(2).map(connectClient);

  /** Fails unless all answer alike, and says which lane answered on the servers that have both. */
  async function compare(request: Request) {
    const before = [httpDocuments.answered, socketDocuments.answered];
    const [general, compiled] = await Promise.all(servers.slice(0, 2).map((server) => overHttp(server, request)));
    expect(compiled).toEqual(general);
    const lane = httpDocuments.answered > before[0] ? 'compiled' : 'general';
    const isJson = general.headers['content-type'].includes('json');
    const answer: Answer = isJson ? JSON.parse(general.body) : {};
    // The method and the Accept header have no twin on a WebSocket.
    if (!request.method && !request.accept) {
      const { query, variables, operationName } = request;
      for (const other of await Promise.all(sockets.map((socket) => socket.send(query, variables, operationName)))) {
        expect(other).toEqual(answer);
        expect(JSON.stringify(other.data)).toBe(JSON.stringify(answer.data));
      }
      expect(socketDocuments.answered > before[1]).toBe(lane === 'compiled');
    }
    return { lane, answer, ...general };
  }

  return { servers, compare };
}
