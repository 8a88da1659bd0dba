import { randomBelow } from '@ebbcache/engine';
import { parseEndpoint } from '../address';
import { connectionLost, errorFromReply, unavailable } from '../errors';
import { type Allowance, Call, type Decode, isReplyError, type PendingCall, type Words } from './call';
import type { Deployment } from './deployment';
import type { Node } from './node';
import { MAX_CALLS } from './send-queue';
import { slotOf } from './slots';

const MAX_RETRIES = 40;
const RETRY_AFTER_MS = 25;

/** Where a command goes. It follows redirections, so afterwards it names the node that answered. */
export interface Route {
  readonly slot: number;
  node: Node | undefined;
}

class RoutedCall<T> extends Call<T> {
  route!: Route;
  retryCount = 0;
}

type Routed = PendingCall & Pick<RoutedCall<unknown>, 'route' | 'retryCount'>;

/**
 * Sends each command to the node that has its key. One is sent again only after a reply which says that it did not
 * run. iovalkey's Cluster is not used: it cannot tell a hung node, and by default repeats a write whose reply is lost.
 */
export class Router {
  private delayedCount = 0;

  constructor(private readonly deployment: Deployment) {}

  /** The keys in groups that one command may name together. */
  groupBySlot(keys: Iterable<string>): string[][] {
    return this.groupItemsBySlot(keys, (key) => key);
  }

  groupItemsBySlot<T>(items: Iterable<T>, keyOf: (item: T) => string): T[][] {
    const groups = new Map<number, T[]>();
    for (const item of items) {
      const slot = this.slotOf(keyOf(item));
      const group = groups.get(slot);
      if (group) group.push(item);
      else groups.set(slot, [item]);
    }
    return [...groups.values()];
  }

  toPrimary(key: string): Route {
    const slot = this.slotOf(key);
    return { slot, node: this.deployment.shardOf(slot)?.primary };
  }

  /** To a replica, if the backend's URL asks for that and one is in step. */
  toReader(key: string): Route {
    const route = this.toPrimary(key);
    if (this.deployment.host.address.readFrom === 'replicas') {
      route.node = this.pickReplica(this.deployment.shardOf(route.slot)?.replicas ?? []) ?? route.node;
    }
    return route;
  }

  /** For a command whose reply is short. */
  onPrimary<T>(key: string, words: Words, decode: Decode<T>): Promise<T> {
    return this.call(this.toPrimary(key), words, decode);
  }

  /** For a read whose reply is short. */
  read<T>(key: string, words: Words, decode: Decode<T>): Promise<T> {
    return this.call(this.toReader(key), words, decode);
  }

  call<T>(route: Route, words: Words, decode: Decode<T | Promise<T>>, allowance?: Allowance): Promise<T> {
    const call = new RoutedCall<T>(words, decode, allowance);
    call.route = route;
    call.onError = this.onError;
    this.send(call, route.node);
    return call.promise;
  }

  private slotOf(key: string): number {
    return this.deployment.isCluster ? slotOf(key) : 0;
  }

  private pickReplica(replicas: readonly Node[]): Node | undefined {
    const synced = replicas.filter((replica) => replica.isSyncedReplica);
    return synced[randomBelow(this.deployment.host.random, synced.length)];
  }

  private send(call: Routed, node: Node | undefined): void {
    call.route.node = node;
    if (node?.connection) node.connection.send(call);
    else call.fail(unavailable(this.deployment.host.name, node?.failure ?? this.deployment.whyNoShard()));
  }

  private readonly onError = (pending: PendingCall, error: Error): void => {
    // Only `call` gives a call this handler.
    const call = pending as Routed;
    const { name } = this.deployment.host;
    if (!isReplyError(error)) call.fail(connectionLost(name, call.route.node?.connection?.failure));
    else if (++call.retryCount > MAX_RETRIES || !this.retry(call, error.message)) {
      call.fail(errorFromReply(name, error.message));
    }
  };

  /** False if the reply is final. */
  private retry(call: Routed, reply: string): boolean {
    const { deployment } = this;
    const [kind, , target] = reply.split(' ', 3);
    const primary = (): Node | undefined => deployment.shardOf(call.route.slot)?.primary;
    // A node that lacks the hostname which its Cluster prefers is named "?", and only the layout has its address.
    const isNameless = target?.startsWith('?:');
    if (kind !== 'NOSCRIPT') call.isAsking = kind === 'ASK' && !isNameless;
    if (kind === 'NOSCRIPT') {
      call.sendsSource = true;
      this.send(call, call.route.node);
    } else if (kind === 'TRYAGAIN' || isNameless) {
      if (isNameless) void deployment.readLayout();
      this.later(call, this.pause, () => this.send(call, primary()));
    } else if (kind === 'MOVED' || kind === 'ASK') {
      if (kind === 'MOVED') void deployment.readLayout();
      const node = deployment.nodeAt(
        parseEndpoint(target, call.route.node?.endpoint.host ?? deployment.host.address.host),
      );
      // Two nodes may point at each other for a moment.
      const ready = () => (call.retryCount > 2 ? this.pause() : node.connect());
      this.later(call, ready, () => this.send(call, node));
    } else if ((kind === 'LOADING' || kind === 'MASTERDOWN') && call.route.node !== primary()) {
      this.send(call, primary());
    } else return false;
    return true;
  }

  private readonly pause = (): Promise<void> =>
    new Promise((resolve) => this.deployment.host.runtime.after(RETRY_AFTER_MS, resolve));

  private later(call: Routed, ready: () => Promise<void>, resend: () => void): void {
    if (this.delayedCount >= MAX_CALLS) {
      call.fail(unavailable(this.deployment.host.name, 'too many commands are waiting for a slot that is moving'));
      return;
    }
    this.delayedCount++;
    void ready().then(() => {
      this.delayedCount--;
      resend();
    });
  }
}
