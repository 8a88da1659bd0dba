import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createClient } from '../src/client.js';

let sockets: FakeSocket[];

class FakeSocket {
  static readonly CONNECTING = 0;
  static readonly OPEN = 1;
  static readonly CLOSING = 2;
  static readonly CLOSED = 3;
  readyState = FakeSocket.OPEN;
  onopen?: () => void;
  onmessage?: (event: { data: string }) => void;
  onclose?: (event: { code: number; reason: string }) => void;
  answersPings = true;

  constructor(readonly url: string) {
    sockets.push(this);
  }

  send(data: string): void {
    const { type } = JSON.parse(data);
    if (type === 'connection_init') this.reply('connection_ack');
    if (type === 'ping' && this.answersPings) this.reply('pong');
  }

  close(code: number): void {
    this.readyState = FakeSocket.CLOSED;
    this.onclose?.({ code, reason: '' });
  }

  private reply(type: string): void {
    queueMicrotask(() => this.onmessage?.({ data: JSON.stringify({ type }) }));
  }
}

beforeEach(() => {
  sockets = [];
  vi.useFakeTimers();
  vi.stubGlobal('WebSocket', FakeSocket);
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

async function startWatch() {
  const onError = vi.fn();
  const stop = createClient({ url: 'https://cache.test/graphql', token: 'secret' }).watch(() => undefined, { onError });
  await vi.advanceTimersByTimeAsync(0);
  return { onError, stop };
}

test('a quiet connection is kept while it answers pings, and replaced when it does not', async () => {
  const { onError } = await startWatch();
  sockets[0].onopen?.();
  await vi.advanceTimersByTimeAsync(100_000);
  expect(sockets.map(({ url }) => url)).toEqual(['wss://cache.test/graphql']);

  sockets[0].answersPings = false;
  await vi.advanceTimersByTimeAsync(16_000);
  expect(sockets.map(({ readyState }) => readyState)).toEqual([FakeSocket.CLOSED, FakeSocket.OPEN]);
  expect(onError.mock.calls).toMatchObject([[{ code: 'TIMEOUT' }, true]]);
});

test('a server that stops is no error until the next attempt fails', async () => {
  const { onError } = await startWatch();
  sockets[0].onopen?.();
  await vi.advanceTimersByTimeAsync(0);
  sockets[0].close(1001);
  await vi.advanceTimersByTimeAsync(200);
  expect(onError).not.toHaveBeenCalled();
  sockets[1].close(1006);
  expect(onError.mock.calls).toMatchObject([[{ code: 'NETWORK_ERROR' }, true]]);
});

test('attempts slow down to one in five to ten seconds, and end with the watch', async () => {
  const { stop } = await startWatch();
  const waitsMs: number[] = [];
  for (let attempt = 0; attempt < 12; attempt++) {
    const closedAtMs = Date.now();
    sockets[attempt].close(1006);
    await vi.advanceTimersToNextTimerAsync();
    waitsMs.push(Date.now() - closedAtMs);
  }
  expect(waitsMs[0]).toBeLessThanOrEqual(200);
  expect(waitsMs.slice(6).filter((waitMs) => waitMs < 5000 || waitMs > 10_000)).toEqual([]);

  sockets[12].close(1006);
  stop();
  expect(vi.getTimerCount()).toBe(0);
});

test('where there is no WebSocket, a watch says so', async () => {
  vi.stubGlobal('WebSocket', undefined);
  expect((await startWatch()).onError.mock.calls).toMatchObject([[{ code: 'UNSUPPORTED' }, false]]);
});
