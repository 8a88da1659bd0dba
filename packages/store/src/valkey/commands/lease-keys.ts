import { assertName, badInput } from '@ebbcache/commands';
import { slotOf, tagOfSlot } from '../transport/slots';

/** The only keys that the driver keeps for itself. */
const LEASE_PREFIX = 'ebbcache:lease:{';

export function isLeaseKey(key: string): boolean {
  return key.startsWith(LEASE_PREFIX);
}

/** Where a key's lease lives: in the key's own slot, so that one script can work on both. */
export function leaseKeyOf(key: string): string {
  return `${LEASE_PREFIX}${tagOfSlot(slotOf(key))}}${key}`;
}

export function assertKey(key: string): void {
  assertName(key, 'key');
  if (isLeaseKey(key)) throw badInput(`On this backend, keys that start with "${LEASE_PREFIX}" are kept for leases.`);
}

/** How a lease's set holds its id. The prefix keeps a caller's text from passing for the set's other member. */
export function leaseMember(lease: string): string {
  return `id:${lease}`;
}
