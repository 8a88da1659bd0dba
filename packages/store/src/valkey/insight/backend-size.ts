import type { SharedCache } from '@ebbcache/insight';
import type { Deployment } from '../transport/deployment';
import { type Info, usedMemoryOf } from '../transport/info';

/** What a server holds whatever its keys. */
const FIXED_FIELDS = [
  'used_memory_startup',
  'used_memory_scripts',
  'mem_clients_normal',
  'mem_cluster_links',
  'mem_replication_backlog',
];

/** As the primaries last reported it. */
export function sizeOf({ shards, host }: Deployment): ReturnType<SharedCache['size']> {
  const sum = (figure: (info: Info) => number): number =>
    shards.reduce((total, { primary }) => total + figure(primary.info), 0);
  return {
    usedBytes: sum(usedMemoryOf),
    fixedBytes: sum((info) => FIXED_FIELDS.reduce((total, name) => total + info.number(name), 0)),
    keyCount: sum((info) => info.count(`db${host.address.database}`, 'keys')),
  };
}
