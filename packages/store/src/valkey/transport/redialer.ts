import type { Cancel } from '@ebbcache/commands';
import type { ValkeyHost } from '../host';
import { asNothing } from './call';
import { Node } from './node';

const DIAL_EVERY_MS = 1000;
/** For the commands that are in flight to the node that is replaced. */
const RETIRE_AFTER_MS = 2000;

/** Finds out whether the address of a replica now leads to a primary. The replica goes on serving reads meanwhile. */
export class Redialer {
  private dialed: Node | undefined;
  private dialedAtMs = Number.NEGATIVE_INFINITY;
  private readonly retiring = new Map<Node, Cancel>();
  private isClosed = false;

  constructor(
    private readonly host: ValkeyHost,
    private readonly onChange: () => void,
  ) {}

  /** The primary, connected, if there is one. `replica` is then closed in a while. */
  async replace(replica: Node): Promise<Node | undefined> {
    const { runtime, log } = this.host;
    if (this.dialed || this.isClosed || runtime.monotonicMs() - this.dialedAtMs < DIAL_EVERY_MS) return undefined;
    this.dialedAtMs = runtime.monotonicMs();
    // It logs only once it is taken on, or each failed attempt would.
    const host: ValkeyHost = { ...this.host, log: { warn: asNothing, error: asNothing } };
    const node = new Node(replica.endpoint, host, this.onChange);
    this.dialed = node;
    await node.connect();
    this.dialed = undefined;
    if (!node.isServingPrimary) return void node.close();
    host.log = log;
    const retire = (): void => {
      this.retiring.delete(replica);
      replica.close();
    };
    this.retiring.set(replica, runtime.after(RETIRE_AFTER_MS, retire));
    return node;
  }

  close(): void {
    this.isClosed = true;
    this.dialed?.close();
    for (const [node, cancel] of this.retiring) {
      cancel();
      node.close();
    }
  }
}
