import { setTimeout } from 'node:timers/promises';
import type { BackendAddress, Endpoint } from '@ebbcache/store';
import { Refusal, SourceNode } from './source-node';

const KEYS_PER_SCAN = 500;
const REPLICATION_WAIT_MS = 1000;

/** Since Redis 7, a node ends with its other names, as kinds and values in turn. */
type SlotNode = [host: Buffer | null, port: number, id?: Buffer, names?: Buffer[]];
type SlotRange = [first: number, last: number, primary: SlotNode];

/** The Redis or Valkey that is imported: one server, or the primaries of a Cluster. */
export class Source {
  readonly nodes: SourceNode[] = [];
  /** Empty outside a Cluster. */
  private slotMap = '';

  private constructor(
    private readonly address: BackendAddress,
    private readonly entry: SourceNode,
  ) {}

  static async open(address: BackendAddress): Promise<Source> {
    const source = new Source(address, await SourceNode.open(await entryOf(address), address));
    try {
      await source.findNodes();
      return source;
    } catch (error) {
      source.close();
      throw error;
    }
  }

  /** 0 if the source does not say. */
  async countKeys(): Promise<number> {
    const counts = await Promise.all(this.nodes.map((node) => node.tryAsk<number>('DBSIZE')));
    return counts.reduce<number>((sum, count) => sum + (count ?? 0), 0);
  }

  /** Those that hold keys, and are not imported. */
  async otherDatabases(): Promise<number[]> {
    const numbers = [...(await this.info('keyspace')).matchAll(/^db(\d+):/gm)].map(([, number]) => Number(number));
    return numbers.filter((number) => number !== this.address.database);
  }

  /** If so, a key may have gone to a node that had been read already. */
  async haveSlotsMoved(): Promise<boolean> {
    return this.slotMap !== '' && this.slotMap !== (await this.readSlots()).map;
  }

  /** For a key that has just been written somewhere else. */
  async comesToHold(key: string): Promise<boolean> {
    if ((await this.info('replication')).includes('role:slave')) await setTimeout(REPLICATION_WAIT_MS);
    return (await Promise.all(this.nodes.map((node) => node.tryAsk('EXISTS', key)))).includes(1);
  }

  close(): void {
    for (const node of new Set([this.entry, ...this.nodes])) node.close();
  }

  private async findNodes(): Promise<void> {
    if (!(await this.isCluster())) return void this.nodes.push(this.entry);
    const { map, primaries } = await this.readSlots();
    if (primaries.length === 0) throw new Error('The source is a Cluster in which no node has slots.');
    this.slotMap = map;
    for (const primary of primaries) this.nodes.push(await SourceNode.open(primary, this.address));
  }

  private async isCluster(): Promise<boolean> {
    const info = await this.info('cluster');
    if (info !== '') return info.includes('cluster_enabled:1');
    // A user who may only read is refused INFO. To take a Cluster for one server would silently miss most keys.
    const refusal = await this.entry.ask('EXISTS', '{a}', '{b}').catch((error: unknown) => error);
    return refusal instanceof Refusal && ['CROSSSLOT', 'MOVED', 'CLUSTERDOWN'].includes(refusal.kind);
  }

  private async readSlots(): Promise<{ map: string; primaries: Endpoint[] }> {
    const primaries = new Map<string, Endpoint>();
    const ranges = (await this.entry.ask<SlotRange[]>('CLUSTER', 'SLOTS')).map(
      ([first, last, [named, port, , names = []]]) => {
        // A node that does not know its address means the one by which it was reached.
        const host = ['', '?'].includes(String(named ?? '')) ? this.address.host : String(named);
        const hostname = names.find((_, index) => String(names[index - 1]) === 'hostname')?.toString();
        primaries.set(`${host}:${port}`, { host, port, hostname });
        return `${first}-${last} ${host}:${port}`;
      },
    );
    return { map: ranges.sort().join(), primaries: [...primaries.values()] };
  }

  private async info(section: string): Promise<string> {
    return String((await this.entry.tryAsk<Buffer>('INFO', section)) ?? '');
  }
}

/** The URL's server or, if that is a Sentinel, the primary that it names. */
async function entryOf(address: BackendAddress): Promise<Endpoint> {
  if (!address.sentinel) return address;
  const { name, username, password } = address.sentinel;
  const sentinel = await SourceNode.open(address, { ...address, username, password, database: 0 });
  const primary = await sentinel
    .ask<Buffer[] | null>('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', name)
    .finally(() => sentinel.close());
  if (!primary) throw new Error('The Sentinel monitors no primary of that name.');
  return { host: String(primary[0]), port: Number(primary[1]) };
}

/** Every key that is there throughout, in pages. A key may come twice. */
export async function* scanKeys(node: SourceNode): AsyncGenerator<Buffer[]> {
  let cursor = '0';
  do {
    const [next, names] = await node.ask<[Buffer, Buffer[]]>('SCAN', cursor, 'COUNT', KEYS_PER_SCAN);
    cursor = String(next);
    yield names;
  } while (cursor !== '0');
}
