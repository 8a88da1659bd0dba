import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** `cut` refuses connections, `mute` passes requests and loses what comes back, `snap` breaks at the first reply. */
type Fault = 'cut' | 'mute' | 'snap';

/** A TCP relay to a test's server, with faults to order. It lasts until the test ends. */
export async function layCable({ port }: { port: number }) {
  const sockets = new Set<Socket>();
  let fault: Fault | undefined;

  const relay = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    const snap = (): void => {
      sockets.delete(near);
      near.destroy();
      far.destroy();
    };
    sockets.add(near);
    for (const socket of [near, far]) socket.on('error', snap);
    near.on('close', snap).pipe(far);
    far.on('end', () => near.end());
    far.on('data', (chunk) => {
      if (fault === 'snap') snap();
      else if (fault !== 'mute') near.write(chunk);
    });
    if (fault === 'cut') snap();
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');

  function setFault(next: Fault | undefined): void {
    fault = next;
    if (fault === 'cut') for (const socket of sockets) socket.destroy();
  }
  onTestFinished(() => {
    setFault('cut');
    relay.close();
  });
  return {
    url: `http://127.0.0.1:${(relay.address() as AddressInfo).port}`,
    setFault,
    connections: () => sockets.size,
  };
}
