import type { Endpoint, SentinelGroup } from '../address';
import { BackendReplyError } from '../errors';
import type { ValkeyHost } from '../host';
import { asFields, asNothing, asTexts } from './call';
import { Node } from './node';

interface Opinion {
  readonly primary: Endpoint;
  /** Rises with each failover. */
  readonly epoch: number;
}

/** The Sentinels in a backend's URL. They only say where the primary is, so it goes on serving while they are down. */
export class Sentinels {
  private readonly nodes: readonly Node[];
  private followedEpoch = 0;
  private refusal: string | undefined;

  constructor(
    host: ValkeyHost,
    private readonly group: SentinelGroup,
  ) {
    const { username, password } = group;
    const sentinelHost = { ...host, address: { ...host.address, username, password, database: 0 } };
    const { host: name, port, seeds } = host.address;
    this.nodes = [{ host: name, port }, ...seeds].map((endpoint) => new Node(endpoint, sentinelHost, asNothing, true));
  }

  /** Why none has named a primary. */
  get failure(): string {
    const isAnyReached = this.nodes.some((node) => node.connection);
    return (isAnyReached && this.refusal) || `no Sentinel can be asked: ${this.nodes[0].failure}`;
  }

  async connect(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.connect()));
  }

  close(): void {
    for (const node of this.nodes) node.close();
  }

  /**
   * A Sentinel that was cut off still names the primary of an earlier epoch. It is believed only once the present one is
   * lost, as Sentinels that are set up afresh count from 0 again.
   */
  async findPrimary(isPresentServing: boolean): Promise<Endpoint | undefined> {
    const opinions = await Promise.all(this.nodes.map((node) => this.ask(node)));
    const [latest] = opinions.filter((opinion) => opinion !== undefined).sort((a, b) => b.epoch - a.epoch);
    if (!latest || (latest.epoch < this.followedEpoch && isPresentServing)) return undefined;
    this.followedEpoch = latest.epoch;
    return latest.primary;
  }

  private async ask(node: Node): Promise<Opinion | undefined> {
    const { name } = this.group;
    try {
      // MASTER gives the old address until a failover has ended, though the new epoch.
      const [state, [host, port]] = await Promise.all([
        node.ask(['SENTINEL', 'MASTER', name], asFields),
        node.ask(['SENTINEL', 'GET-MASTER-ADDR-BY-NAME', name], (reply) => asTexts(reply ?? [])),
      ]);
      return { primary: { host, port: Number(port) }, epoch: Number(state.get('config-epoch')) };
    } catch (error) {
      if (error instanceof BackendReplyError) this.refusal = `asked for "${name}", a Sentinel answers "${error.reply}"`;
      return undefined;
    }
  }
}
