import type { WebSocket } from 'ws';
import { TOKEN } from '../caches';
import { type Contender, measure, type Plan } from '../measure';
import type { Processes } from '../processes';
import { graphqlReader } from '../readers';
import { comparison, table, whole } from '../report';
import { signedInSocket } from '../socket-load';

const KEYS_PER_SUBSCRIBER = 200;
const SUBSCRIBE = JSON.stringify({
  id: '1',
  type: 'subscribe',
  payload: {
    query: 'subscription { stats { at keys usedMemory hits misses hitRate evictedPerSecond expiredPerSecond } }',
  },
});

/** `get` while one namespace's stats go to 5,000 subscribers each second, each on a connection of its own. */
export async function subscribers(processes: Processes, plan: Plan): Promise<string> {
  const count = Math.ceil(plan.keys / KEYS_PER_SUBSCRIBER);
  const alone = await graphqlReader('`get` alone', await processes.ebbcache());
  const server = await processes.ebbcache({ ownFolder: true });
  const reader = await graphqlReader(`\`get\` with ${whole(count)} subscribers`, server);
  const sockets: WebSocket[] = [];
  const readings = new Set<string>();
  let [messages, seconds] = [0, 0];
  let isCounting = false;
  while (sockets.length < count) {
    const { socket } = await signedInSocket(server.port, TOKEN);
    socket.on('error', () => undefined).send(SUBSCRIBE);
    socket.on('message', (message) => {
      if (!isCounting) return;
      messages++;
      readings.add(String(message));
    });
    sockets.push(socket);
  }
  const watched: Contender = {
    ...reader,
    async drive(goOn, latenciesNs) {
      isCounting = true;
      await reader.drive(goOn, latenciesNs);
      isCounting = false;
      seconds += plan.seconds;
    },
  };
  const measurements = await measure([alone, watched], plan).finally(() => {
    for (const socket of sockets) socket.terminate();
  });
  return [
    `medians of ${plan.runs} × ${plan.seconds} s`,
    '',
    table(measurements),
    '',
    comparison(measurements, watched, alone, 0.7),
    `In ${seconds} s, ${whole(messages)} messages carried ${whole(readings.size)} different readings.`,
  ].join('\n');
}
