import type { Cancel } from '@ebbcache/commands';
import { Serial } from '../../serial';
import { type Endpoint, nameOf } from '../address';
import { BackendReplyError, unavailable } from '../errors';
import type { ValkeyHost } from '../host';
import { asNothing, asText } from './call';
import { healthOf } from './health';
import { asEndpointType, clusterLayout, type EndpointType, type ShardLayout, standaloneLayout } from './layout';
import { Node } from './node';
import { Redialer } from './redialer';
import { Sentinels } from './sentinels';
import { SLOT_COUNT } from './slots';

const CHECK_EVERY_MS = 1000;
const CHECK_IN_TROUBLE_EVERY_MS = 200;
const MAX_START_MS = 1800;
/** A node that the layout lacks may be newer than it, or have commands in flight. */
const FORGET_NODE_AFTER_MS = 5000;

export interface Shard {
  readonly firstSlot: number;
  readonly primary: Node;
  readonly replicas: readonly Node[];
}

/** The nodes of a standalone server, with or without Sentinels, or a Cluster. It finds them, keeps them connected, and knows whose each slot is. */
export class Deployment {
  /** Those that have slots, by their first. Empty until a node has answered. */
  shards: readonly Shard[] = [];
  isCluster = false;
  private readonly shardsBySlot = new Array<Shard | undefined>(SLOT_COUNT).fill(undefined);
  private readonly nodesByName = new Map<string, Node>();
  /** The servers in the URL, or else the one that its Sentinels name. Outside a Cluster the first is the primary. */
  private seeds: readonly Node[];
  private readonly sentinels: Sentinels | undefined;
  private readonly redialer: Redialer;
  private cancelCheck: Cancel | undefined;
  private isClosed = false;

  constructor(
    readonly host: ValkeyHost,
    /** Called whenever the nodes may have changed, and at least every second while one answers. */
    private readonly onLayout: () => void = asNothing,
  ) {
    const { sentinel, host: name, port, seeds } = host.address;
    this.sentinels = sentinel ? new Sentinels(host, sentinel) : undefined;
    this.seeds = sentinel ? [] : [{ host: name, port }, ...seeds].map((seed) => this.nodeAt(seed));
    this.redialer = new Redialer(host, this.onNodeChange);
  }

  /** Each server once, though the one in the URL may go by a second name. */
  get nodes(): Node[] {
    const all = [...this.shards.map(({ primary }) => primary), ...this.nodesByName.values()];
    const members = all.filter((node) => this.isMember(node));
    const firstByRun = new Map(members.toReversed().map((node) => [node.info.text('run_id') || node, node]));
    return [...firstByRun.values()];
  }

  /** Resolves once every node has been tried and `prepare` is done, or in under 2 s. It goes on trying until `close`. */
  async start(prepare: () => Promise<void> = async () => undefined): Promise<void> {
    await new Promise<void>((resolve, reject) => {
      const cancel = this.host.runtime.after(MAX_START_MS, resolve);
      this.connect().then(prepare).then(resolve, reject).finally(cancel);
    });
  }

  /** As `start`, but it waits for as long as the nodes keep answering, however busy this process is. */
  async connect(): Promise<void> {
    this.scheduleCheck();
    await this.sentinels?.connect();
    await this.followSentinels();
    await Promise.all(this.seeds.map((node) => node.connect()));
    await this.readLayout();
    const untried = [...this.nodesByName.values()].filter((node) => !this.seeds.includes(node));
    await Promise.all(untried.map((node) => node.connect()));
    await this.readLayout();
  }

  close(): void {
    this.isClosed = true;
    this.cancelCheck?.();
    this.sentinels?.close();
    this.redialer.close();
    for (const node of this.nodesByName.values()) node.close();
  }

  shardOf(slot: number): Shard | undefined {
    return this.shardsBySlot[slot];
  }

  nodeAt(endpoint: Endpoint): Node {
    const node = this.nodesByName.get(nameOf(endpoint)) ?? new Node(endpoint, this.host, this.onNodeChange);
    this.nodesByName.set(nameOf(endpoint), node);
    if (endpoint.hostname) node.endpoint = endpoint;
    node.namedAtMs = this.host.runtime.monotonicMs();
    if (this.isClosed) node.close();
    return node;
  }

  /** Renews every node's `info`. */
  async poll(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.poll()));
  }

  /** The shards, if every one of them can be reached. */
  wholeShards(): readonly Shard[] {
    const lost = this.shards.find(({ primary }) => !primary.connection);
    if (lost) throw unavailable(this.host.name, lost.primary.failure);
    if (this.shards.length === 0) throw unavailable(this.host.name, this.whyNoShard());
    return this.shards;
  }

  whyNoShard(): string {
    if (this.seeds.length === 0 && this.sentinels) return this.sentinels.failure;
    return this.seeds.some((node) => node.connection) ? 'not all of its slots are served' : this.seeds[0].failure;
  }

  /** Never rejects. Callers that come together share one reading. */
  readonly readLayout = new Serial().shared(async () => {
    const layout = await this.askForLayout().catch(asNothing);
    if (!layout || this.isClosed) return;
    this.adopt(layout);
    this.onLayout();
  });

  private readonly onNodeChange = (): void => void this.readLayout();

  /** Apart from the layout's reading, so that a Sentinel which hangs does not hold that up. */
  private readonly followSentinels = new Serial().shared(async () => {
    const endpoint = await this.sentinels?.findPrimary(this.seeds.some((node) => node.isServingPrimary));
    const primary = endpoint && this.nodeAt(endpoint);
    if (!primary || primary === this.seeds[0]) return;
    if (this.seeds.length > 0) this.noteNewPrimary(primary);
    this.seeds = [primary];
    await (primary.connection ? primary.poll() : primary.connect());
    await this.readLayout();
  });

  /** A failover behind one address leaves the connection with the old primary, which is a replica from then on. */
  private async followAddress(): Promise<void> {
    const [seed, ...others] = this.seeds;
    if (this.isCluster || !seed.connection || seed.isServingPrimary) return;
    const primary = await this.redialer.replace(seed);
    if (!primary) return;
    this.noteNewPrimary(primary);
    this.seeds = [primary, ...others];
    this.nodesByName.set(nameOf(primary.endpoint), primary);
    await this.readLayout();
  }

  private noteNewPrimary({ endpoint }: Node): void {
    this.host.log.warn(`The backend "${this.host.name}" has a new primary, at ${nameOf(endpoint)}.`);
  }

  private async askForLayout(): Promise<ShardLayout[] | undefined> {
    // A node that is cut off, or has just come back, may not have heard of a failover.
    const [source] = [...this.nodesByName.values()]
      .filter((node) => node.connection && (node === this.seeds[0] || node.isClustered))
      .sort((a, b) => Number(b.isClusterUp) - Number(a.isClusterUp) || a.connectedAtMs - b.connectedAtMs);
    if (!source) return undefined;
    this.isCluster = source.isClustered;
    if (!this.isCluster) return standaloneLayout(source.endpoint, source.info);
    const [members, preferred] = await Promise.all([
      source.ask(['CLUSTER', 'NODES'], asText),
      source.ask(['CLUSTER', 'SLOTS'], asEndpointType).catch(assumeHostnames),
    ]);
    return clusterLayout(members, source.endpoint.host, preferred);
  }

  /** Behind a NAT, the address that a standalone server gives for its replica may be that of an unrelated server. */
  private isMember(node: Node): boolean {
    if (this.isCluster) return node.isClustered || !node.connection;
    return node.info.text('master_replid') === this.seeds[0].info.text('master_replid');
  }

  private adopt(layout: ShardLayout[]): void {
    const shards: Shard[] = [];
    this.shardsBySlot.fill(undefined);
    for (const { primary, replicas, slotRanges } of layout) {
      const shard = {
        firstSlot: slotRanges[0]?.[0],
        primary: this.nodeAt(primary),
        replicas: replicas.map((replica) => this.nodeAt(replica)).filter((node) => this.isMember(node)),
      };
      for (const [first, last] of slotRanges) this.shardsBySlot.fill(shard, first, last + 1);
      if (slotRanges.length > 0) shards.push(shard);
    }
    this.shards = shards.sort((a, b) => a.firstSlot - b.firstSlot);
    for (const [name, node] of this.nodesByName) {
      if (this.seeds.includes(node) || this.host.runtime.monotonicMs() - node.namedAtMs < FORGET_NODE_AFTER_MS)
        continue;
      this.nodesByName.delete(name);
      node.close();
    }
  }

  private scheduleCheck(): void {
    if (this.isClosed) return;
    const delayMs = healthOf(this).state === 'READY' ? CHECK_EVERY_MS : CHECK_IN_TROUBLE_EVERY_MS;
    this.cancelCheck = this.host.runtime.after(delayMs, () => {
      // Nothing here is awaited, so a node that hangs holds up no other.
      for (const node of this.nodesByName.values()) void (node.connection ? node.poll() : node.connect());
      void this.sentinels?.connect();
      void (this.sentinels ? this.followSentinels() : this.followAddress());
      void this.readLayout();
      this.scheduleCheck();
    });
  }
}

/** Where CLUSTER SLOTS is forbidden, a node that announces a hostname is taken to want it used. */
function assumeHostnames(error: unknown): EndpointType {
  if (error instanceof BackendReplyError && /^(ERR|NOPERM)/.test(error.reply)) return 'hostname';
  throw error;
}
