import { freePort } from './process';
import { eventually, inStep, startValkey, type TestValkey } from './valkey';

const SLOT_RANGES = [
  [0, 5460],
  [5461, 10_922],
  [10_923, 16_383],
];

export type TestCluster = Awaited<ReturnType<typeof startValkeyCluster>>;

/** Three primaries with a replica each, on loopback. A replica takes over about 3 s after its primary is killed. */
export async function startValkeyCluster(program: string, args: string[] = []) {
  const nodes: TestValkey[] = [];
  const running = () => nodes.filter((node) => node.isRunning);
  const idOf = async ({ client }: TestValkey) => String(await client.call('CLUSTER', 'MYID'));
  const viewOf = async ({ client }: TestValkey) => String(await client.call('CLUSTER', 'NODES'));
  const everyNode = async (holds: (node: TestValkey) => Promise<boolean>) =>
    (await Promise.all(running().map(holds))).every(Boolean);

  async function startNode(): Promise<TestValkey> {
    const busPort = await freePort();
    const node = await startValkey(program, [
      ...['--cluster-enabled', 'yes', '--cluster-port', String(busPort), '--cluster-node-timeout', '2000'],
      ...['--cluster-replica-validity-factor', '0', '--cluster-allow-replica-migration', 'no'],
      ...['--repl-diskless-sync-delay', '0', '--repl-ping-replica-period', '1', ...args],
    ]);
    await node.client.call('CLUSTER', 'SET-CONFIG-EPOCH', nodes.length + 1);
    for (const { client } of running()) await client.call('CLUSTER', 'MEET', '127.0.0.1', node.port, busPort);
    nodes.push(node);
    return node;
  }

  async function follow(replica: TestValkey, primary: TestValkey): Promise<void> {
    const id = await idOf(primary);
    await eventually('the replica knows its primary', () => replica.client.call('CLUSTER', 'REPLICATE', id));
    await inStep(replica);
  }

  /** Resolves when every running node sees all slots served, and all agree on who is what. */
  function settled(): Promise<void> {
    const roles = (view: string) =>
      view
        .trim()
        .split('\n')
        .map((line) => line.replace('myself,', '').split(' '))
        .map(([id, , flags, primaryId, , , , , ...slots]) => [id, flags, primaryId, ...slots].join())
        .sort()
        .join();
    return eventually('the cluster has settled', async () => {
      const views = new Set((await Promise.all(running().map(viewOf))).map(roles));
      const isUp = async ({ client }: TestValkey) => String(await client.call('CLUSTER', 'INFO')).includes('state:ok');
      return views.size === 1 && (await everyNode(isUp));
    });
  }

  /** The running primaries, as they are now. */
  async function primaries(): Promise<TestValkey[]> {
    const candidates = running();
    const infos = await Promise.all(candidates.map(({ client }) => client.info('replication')));
    return candidates.filter((_, index) => infos[index].includes('role:master'));
  }

  async function primaryOf(key: string): Promise<TestValkey> {
    const [{ client }] = running();
    const slot = Number(await client.call('CLUSTER', 'KEYSLOT', key));
    const ranges = (await client.call('CLUSTER', 'SLOTS')) as [number, number, [string, number]][];
    const port = ranges.find(([first, last]) => first <= slot && slot <= last)?.[2][1];
    const primary = nodes.find((node) => node.port === port);
    if (!primary) throw new Error(`No node serves slot ${slot}.`);
    return primary;
  }

  const stop = async () => void (await Promise.all(nodes.map((node) => node.stop())));

  try {
    for (const range of SLOT_RANGES) await (await startNode()).client.call('CLUSTER', 'ADDSLOTSRANGE', ...range);
    for (const _ of SLOT_RANGES) await startNode();
    await Promise.all(SLOT_RANGES.map((_, index) => follow(nodes[index + SLOT_RANGES.length], nodes[index])));
    await settled();
  } catch (error) {
    await stop();
    throw error;
  }

  /** `nodes` starts as three primaries and then their replicas. Each can `kill`, `restart`, `hang` and `resume`. */
  return { url: nodes[0].url, nodes, primaries, primaryOf, idOf, addNode: startNode, settled, stop };
}
