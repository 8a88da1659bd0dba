import { afterEach, beforeEach, expect, type Mocked, onTestFinished, test, vi } from 'vitest';
import { type FeedListener, followStats } from '../src/live/stats-feed';
import { readingAt } from './readings';

let sockets: FakeSocket[];

/** As much of a WebSocket as graphql-ws uses, with the server's end in the test's hands. */
class FakeSocket {
  static readonly CONNECTING = 0;
  static readonly OPEN = 1;
  static readonly CLOSING = 2;
  static readonly CLOSED = 3;
  readyState = FakeSocket.CONNECTING;
  sent: { id?: string; type: string; payload?: unknown }[] = [];
  onopen?: () => void;
  onmessage?: (event: { data: string }) => void;
  onclose?: (event: { code: number; reason: string }) => void;

  constructor() {
    sockets.push(this);
  }

  send(message: string): void {
    this.sent.push(JSON.parse(message));
  }

  close(code: number): void {
    this.readyState = FakeSocket.CLOSED;
    this.onclose?.({ code, reason: '' });
  }

  async answer(type: string, payload?: object): Promise<void> {
    this.onmessage?.({ data: JSON.stringify({ id: this.sent.at(-1)?.id, type, payload }) });
    await vi.advanceTimersByTimeAsync(0);
  }
}

async function acceptNewest(): Promise<FakeSocket> {
  await vi.advanceTimersByTimeAsync(0);
  const socket = sockets.at(-1);
  if (!socket) throw new Error('Nothing has connected');
  socket.readyState = FakeSocket.OPEN;
  socket.onopen?.();
  await vi.advanceTimersByTimeAsync(0);
  await socket.answer('connection_ack');
  return socket;
}

function follow(): Mocked<FeedListener> & { stop(): void } {
  const listener = { onReadings: vi.fn(), onOffline: vi.fn(), onRejected: vi.fn() };
  const stop = followStats('ws://127.0.0.1/graphql', 's3cret', listener);
  onTestFinished(stop);
  return { ...listener, stop };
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

test('sends the token, and passes on the readings that did not fail', async () => {
  const feed = follow();
  const socket = await acceptNewest();
  await socket.answer('next', { data: { allStats: [null, readingAt(0)] } });
  expect(socket.sent[0]?.payload).toEqual({ authorization: 'Bearer s3cret' });
  expect(feed.onReadings).toHaveBeenCalledExactlyOnceWith([readingAt(0)]);
});

test.each<[string, (socket: FakeSocket) => unknown]>([
  ['the socket closes', (socket) => socket.close(1006)],
  ['the server ends the subscription', (socket) => socket.answer('complete')],
  ['the server goes quiet', () => vi.advanceTimersByTimeAsync(6000)],
])('goes offline and connects again when %s', async (_, fail) => {
  const feed = follow();
  const first = await acceptNewest();
  await fail(first);
  await vi.advanceTimersByTimeAsync(500);
  expect(feed.onOffline).toHaveBeenCalledOnce();
  expect(first.readyState).toBe(FakeSocket.CLOSED);
  await (await acceptNewest()).answer('next', { data: { allStats: [] } });
  expect(feed.onReadings).toHaveBeenCalledOnce();
});

test('stops for good when the token is refused', async () => {
  const feed = follow();
  (await acceptNewest()).close(4403);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(feed.onRejected).toHaveBeenCalledOnce();
  expect(sockets).toHaveLength(1);
});

test('leaves no retry behind once stopped', async () => {
  const feed = follow();
  (await acceptNewest()).close(1006);
  await vi.advanceTimersByTimeAsync(0);
  feed.stop();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(sockets).toHaveLength(1);
});
