import type { StoreStatus } from '../../status';
import { unavailable } from '../errors';
import type { Deployment } from './deployment';

type Health = Pick<StoreStatus, 'state' | 'message'>;

/** Each primary has an even share of `maxmemory`, so the largest backlog counts for all. One with no replica has none. */
export function backlogBytesOf({ shards }: Deployment): number {
  const sizes = shards.map(
    ({ primary: { info } }) => info.number('repl_backlog_active') * info.number('repl_backlog_size'),
  );
  return Math.max(0, ...sizes) * shards.length;
}

/** Only primaries count: a replica that is down refuses no command, since its reads go to the primary. */
export function healthOf(deployment: Deployment): Health {
  const { name } = deployment.host;
  const down = (reason: string): Health => ({ state: 'UNAVAILABLE', message: unavailable(name, reason).message });
  const degraded = (reason: string): Health => ({ state: 'DEGRADED', message: `The backend "${name}" ${reason}.` });
  const primaries = deployment.shards.map(({ primary }) => primary);
  const reached = primaries.filter((node) => node.connection);
  const lost = primaries.find((node) => !node.connection);
  if (reached.length === 0) return down(lost?.failure ?? deployment.whyNoShard());
  if (reached.every((node) => !node.isClusterUp)) return down('its Cluster is down');
  if (reached.every((node) => node.info.number('loading') === 1)) return down('it is loading its data');
  if (lost) return degraded(`has ${reached.length} of its ${primaries.length} primaries: ${lost.failure}`);
  if (reached.some((node) => !node.isClusterUp)) return degraded('has a primary that sees its Cluster as down');
  if (reached.some((node) => node.info.text('role') === 'slave'))
    return degraded('has a replica in place of a primary');
  const refusal = reached.find((node) => node.writeRefusal)?.writeRefusal;
  if (refusal) return degraded(`${primaries.length > 1 ? 'has a primary that ' : ''}refuses writes: ${refusal}`);
  return { state: 'READY', message: null };
}
