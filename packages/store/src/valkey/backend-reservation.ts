import { badInput, CacheError } from '@ebbcache/commands';
import { formatByteSize } from '../settings/byte-size';
import { untilReady } from '../until-ready';
import { unavailable } from './errors';
import type { ValkeyHost } from './host';
import { LEASE_PREFIX } from './own-keys';
import { asNothing, asNumber } from './transport/call';
import { Deployment } from './transport/deployment';
import { healthOf } from './transport/health';
import { usedMemoryOf } from './transport/info';
import type { Node } from './transport/node';
import { Router } from './transport/router';

/** Hidden as a lease is, and the lease of no key. It holds the id of the namespace that is moving in. */
const MARK_KEY = `${LEASE_PREFIX}moving-in}`;

/**
 * An empty backend, kept for a namespace that is moving to it. The mark is on the backend itself, so after a kill it
 * still tells the next attempt that the keys there are its own to delete, and nobody else's ever are.
 */
export class BackendReservation {
  private readonly deployment: Deployment;
  private readonly router: Router;
  /** How many keys each primary had evicted at the start, by its run id. */
  private evictedByRun = new Map<string, number>();

  constructor(
    private readonly host: ValkeyHost,
    private readonly namespaceId: string,
  ) {
    this.deployment = new Deployment(host);
    this.router = new Router(this.deployment);
  }

  /** Rejects, with nothing changed, if the backend holds keys that are not from an earlier attempt. */
  async take(): Promise<void> {
    await this.deployment.start();
    await untilReady(() => healthOf(this.deployment), this.host.runtime);
    if (await this.isMarked()) await this.empty();
    const counts = await Promise.all(this.primaries().map((node) => node.ask(['DBSIZE'], asNumber)));
    const keyCount = counts.reduce((sum, count) => sum + count);
    if (keyCount > 0) {
      throw badInput(
        `The backend "${this.host.name}" holds ${keyCount} ${keyCount === 1 ? 'key' : 'keys'}, and a namespace moves only to an empty one. Empty it with FLUSHDB, or name another.`,
      );
    }
    await this.mark();
    await this.deployment.poll();
    this.evictedByRun = new Map(this.primaries().map(({ info }) => [info.text('run_id'), info.number('evicted_keys')]));
  }

  /** Again after a flush. */
  async mark(): Promise<void> {
    await this.router.onPrimary(MARK_KEY, ['SET', MARK_KEY, this.namespaceId, 'NX'], asNothing);
    await this.assertMarked();
  }

  /** Rejects if the backend may have lost a key since `take`, or would under this limit. */
  async assertIntact(maxmemory: number): Promise<void> {
    await this.deployment.poll();
    const primaries = this.primaries();
    if (primaries.some(({ info }) => !this.evictedByRun.has(info.text('run_id')))) {
      throw unavailable(this.host.name, 'one of its primaries was replaced');
    }
    const isOverLimit =
      maxmemory > 0 && primaries.some(({ info }) => usedMemoryOf(info) > maxmemory / primaries.length);
    if (isOverLimit || this.hasEvicted()) throw this.tooSmall(maxmemory);
    await this.assertMarked();
  }

  tooSmall(maxmemory: number): CacheError {
    const limit = maxmemory > 0 ? ` in a maxmemory of ${formatByteSize(maxmemory)}` : '';
    return new CacheError(
      'OUT_OF_MEMORY',
      `The keys do not fit on the backend "${this.host.name}"${limit}. Give the move a larger maxmemory.`,
    );
  }

  /** The keys stay. */
  async unmark(): Promise<void> {
    if (await this.isMarked()) await this.router.onPrimary(MARK_KEY, ['DEL', MARK_KEY], asNothing);
  }

  /** Deletes what was copied, if the mark still vouches for that or has been evicted to make room for it. */
  async giveUp(): Promise<void> {
    await this.deployment.poll();
    const mark = await readMark(this.router);
    if (mark === this.namespaceId || (mark === null && this.hasEvicted())) await this.empty();
  }

  close(): void {
    this.deployment.close();
  }

  private primaries(): Node[] {
    return this.deployment.wholeShards().map(({ primary }) => primary);
  }

  private hasEvicted(): boolean {
    return this.primaries().some(
      ({ info }) =>
        info.number('evicted_keys') > (this.evictedByRun.get(info.text('run_id')) ?? Number.POSITIVE_INFINITY),
    );
  }

  /** The mark goes last. */
  private async empty(): Promise<void> {
    const { node: marked } = this.router.toPrimary(MARK_KEY);
    const flush = (node: Node): Promise<void> => node.ask(['FLUSHDB', 'ASYNC'], asNothing);
    await Promise.all(this.primaries().flatMap((node) => (node === marked ? [] : flush(node))));
    if (marked) await flush(marked);
  }

  private async isMarked(): Promise<boolean> {
    return (await readMark(this.router)) === this.namespaceId;
  }

  private async assertMarked(): Promise<void> {
    if (!(await this.isMarked())) throw unavailable(this.host.name, 'something else has emptied or taken it');
  }
}

/** The id of the namespace whose move has left its mark on the backend. Null also if that cannot be read. */
export async function readReserver(host: ValkeyHost): Promise<string | null> {
  const deployment = new Deployment(host);
  try {
    await deployment.connect();
    return await readMark(new Router(deployment));
  } catch {
    return null;
  } finally {
    deployment.close();
  }
}

function readMark(router: Router): Promise<string | null> {
  return router.onPrimary(MARK_KEY, ['GET', MARK_KEY], (reply) => (reply === null ? null : String(reply)));
}
