import { once } from 'node:events';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import type { Answer } from './server';

interface Target {
  url: string;
  port: number;
  token: string;
}

/** A TCP connection, for what `fetch` would not send. It lasts until the test ends. */
export async function openConnection({ port }: Target) {
  const socket = connect(port, '127.0.0.1').on('error', () => undefined);
  onTestFinished(() => void socket.destroy());
  let text = '';
  socket.setEncoding('latin1').on('data', (chunk) => {
    text += chunk;
  });
  const closed = new Promise<string>((resolve) => socket.once('close', () => resolve(text)));
  await once(socket, 'connect');
  return { socket, text: () => text, closed };
}

/** A signed POST as it travels. */
export function rawPost({ token }: Target, query: string, ...headers: string[]): string {
  const body = JSON.stringify({ query });
  const signed = [`Authorization: Bearer ${token}`, 'Content-Type: application/json'];
  const length = `Content-Length: ${Buffer.byteLength(body)}`;
  return ['POST /graphql HTTP/1.1', 'Host: localhost', ...signed, length, ...headers, '', body].join('\r\n');
}

/** Yields each `next` event and returns on `complete`. A stream that ends without one throws. */
export async function* subscribeOverSse({ url, token }: Target, query: string): AsyncGenerator<Answer> {
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', accept: 'text/event-stream' },
    body: JSON.stringify({ query }),
    signal: leaving.signal,
  });
  let unread = '';
  for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const events = (unread + text).split('\n\n');
    unread = events.pop() ?? '';
    for (const event of events) {
      if (event.startsWith('event: complete')) return;
      if (event.startsWith('event: next')) yield JSON.parse(event.slice(event.indexOf('data:') + 'data:'.length));
    }
  }
  throw new Error('The stream ended with no complete event.');
}

export const codesOf = (answer: Answer) => answer.errors?.map((error) => error.extensions?.code);
