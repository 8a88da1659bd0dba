import { once } from 'node:events';
import { createClient } from 'graphql-ws';
import { expect, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import type { Answer } from './server';

interface Target {
  url: string;
  token: string;
}

export const socketUrl = ({ url }: Target) => `${url.replace('http', 'ws')}/graphql`;

/** Waits on a condition, for as long as a loaded machine may need. */
export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 5 });

/** The real graphql-ws client, until the test ends. */
export function connectClient(target: Target) {
  const client = createClient({
    url: socketUrl(target),
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${target.token}` },
    lazy: false,
    retryAttempts: 0,
    // A closed connection also fails each operation, which is where tests look.
    onNonLazyError: () => undefined,
  });
  onTestFinished(() => Promise.resolve(client.dispose()).catch(() => undefined));

  /** A refusal reads as it does over HTTP. A closed connection throws. */
  async function* subscribe(query: string, variables?: object, operationName?: string): AsyncGenerator<Answer> {
    try {
      const results = client.iterate({ query, variables: variables as Record<string, unknown>, operationName });
      yield* results as AsyncIterable<Answer>;
    } catch (error) {
      if (!Array.isArray(error)) throw error;
      yield { errors: error };
    }
  }

  /** The answer to a query or a mutation, once it is complete. */
  async function send(query: string, variables?: object, operationName?: string): Promise<Answer> {
    let answer: Answer = {};
    for await (answer of subscribe(query, variables, operationName));
    return answer;
  }

  return { send, subscribe };
}

export interface Message {
  type: string;
  id?: string;
  // biome-ignore lint/suspicious/noExplicitAny: each test knows the shape of the document it sent.
  payload?: any;
}

/** A bare WebSocket, for what a well-behaved client would not do. It has sent nothing yet. */
export async function openSocket(target: Target, headers: Record<string, string> = {}) {
  const socket = new WebSocket(socketUrl(target), 'graphql-transport-ws', { headers });
  onTestFinished(() => socket.terminate());
  const messages: Message[] = [];
  socket.on('message', (data) => messages.push(JSON.parse(String(data)))).on('error', () => undefined);
  const closed = new Promise<{ code: number; reason: string }>((resolve) => {
    socket.once('close', (code, reason) => resolve({ code, reason: String(reason) }));
  });
  await once(socket, 'open');

  const send = (message: Message) => socket.send(JSON.stringify(message));
  const start = (id: string | number, query: string) => send({ type: 'subscribe', id: String(id), payload: { query } });
  /** The messages of a type, once there are that many. */
  const received = (type: string, count = 1) =>
    eventually(() => {
      const found = messages.filter((message) => message.type === type);
      expect(found.length).toBeGreaterThanOrEqual(count);
      return found;
    });
  return { socket, messages, closed, send, start, received };
}

export async function openSignedInSocket(target: Target) {
  const opened = await openSocket(target);
  opened.send({ type: 'connection_init', payload: { authorization: `Bearer ${target.token}` } });
  await opened.received('connection_ack');
  return opened;
}
