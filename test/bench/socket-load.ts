import { once } from 'node:events';
import type { RecordableHistogram } from 'node:perf_hooks';
import type { Duplex } from 'node:stream';
import { WebSocket } from 'ws';

/** An operation's payload and the data that must come back, both as JSON. */
export interface Operation {
  payload: string;
  expectedData: string;
}

/** A graphql-ws connection that has been accepted, and the stream under it. */
export async function signedInSocket(port: number, token: string): Promise<{ socket: WebSocket; stream: Duplex }> {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/graphql`, 'graphql-transport-ws');
  const [[{ socket: stream }]] = await Promise.all([once(socket, 'upgrade'), once(socket, 'open')]);
  socket.send(JSON.stringify({ type: 'connection_init', payload: { authorization: `Bearer ${token}` } }));
  await once(socket, 'message');
  return { socket, stream };
}

/** Keeps operations in flight on one WebSocket while `goOn` agrees. Any wrong answer fails the whole run. */
export async function sendSocketLoad(
  target: { port: number; token: string; inFlight: number; operation(sent: number): Operation },
  goOn: () => boolean,
  latenciesNs: RecordableHistogram,
): Promise<void> {
  const { socket, stream } = await signedInSocket(target.port, target.token);
  const pending = new Map<string, { expectedData: string; sentAtMs: number }>();
  let sent = 0;

  function sendNext(): void {
    const { payload, expectedData } = target.operation(sent);
    const id = String(sent++);
    pending.set(id, { expectedData, sentAtMs: performance.now() });
    if (stream.writableCorked === 0) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    socket.send(`{"id":"${id}","type":"subscribe","payload":${payload}}`);
  }

  await new Promise<void>((resolve, reject) => {
    socket.on('error', reject).on('close', () => reject(new Error('The server closed the WebSocket.')));
    socket.on('message', (bytes) => {
      const text = String(bytes);
      const id = text.slice('{"id":"'.length, text.indexOf('",'));
      if (text === `{"id":"${id}","type":"complete"}`) return;
      const waiting = pending.get(id);
      if (!waiting || text !== `{"id":"${id}","type":"next","payload":{"data":${waiting.expectedData}}}`) {
        reject(new Error(`Expected ${waiting?.expectedData}, and got ${text.slice(0, 600)}`));
        return;
      }
      pending.delete(id);
      latenciesNs.record(Math.ceil((performance.now() - waiting.sentAtMs) * 1e6));
      if (goOn()) sendNext();
      else if (pending.size === 0) resolve();
    });
    while (sent < target.inFlight) sendNext();
  }).finally(() => socket.terminate());
}
