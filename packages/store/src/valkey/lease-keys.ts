import { type Argument, type Arguments, badInput, CacheError, COMMANDS, type CommandName } from '@ebbcache/commands';
import { slotOf, tagOfSlot } from './transport/slots';

type Values = Readonly<Record<string, unknown>>;

/** The only keys that the driver keeps for itself. */
export const LEASE_PREFIX = 'ebbcache:lease:{';

export function isLeaseKey(key: string): boolean {
  return key.startsWith(LEASE_PREFIX);
}

/**
 * Where a key's lease lives: in the key's own slot, so that one script can work on both. It is a set of 'held' and
 * 'id:…', which can be tested by write commands alone. Those count no hit or miss.
 */
export function leaseKeyOf(key: string): string {
  return `${LEASE_PREFIX}${tagOfSlot(slotOf(key))}}${key}`;
}

/** How a lease's set holds its id. The prefix keeps a caller's text from passing for the set's other member. */
export function leaseMember(lease: string): string {
  return `id:${lease}`;
}

/** Refuses arguments that name a lease as a key. In a list whose items fail alone, the item gives way to the error. */
export function withoutLeaseKeys<Args extends Values>(name: CommandName, args: Args): Args {
  const declared = COMMANDS[name].args;
  let allowed = args;
  for (const argumentName in declared) {
    const argument = declared[argumentName];
    const given = args[argumentName];
    if (!namesLease(argument, given)) continue;
    const { shape } = argument;
    const error = badInput(`On this backend, keys that start with "${LEASE_PREFIX}" are kept for leases.`);
    if (shape.kind !== 'list' || !shape.itemsFailAlone) throw error;
    const items = (given as unknown[]).map((item) => (namesLease(shape.item, item) ? error : item));
    allowed = { ...allowed, [argumentName]: items };
  }
  return allowed;
}

function namesLease({ shape, reach }: Argument, given: unknown): boolean {
  if (!reach || given == null || given instanceof CacheError) return false;
  if (shape.kind === 'list') return (given as unknown[]).some((item) => namesLease(shape.item, item));
  if (shape.kind === 'record') return anyNamesLease(shape.fields, given as Values);
  return reach === 'key' && isLeaseKey(given as string);
}

function anyNamesLease(fields: Arguments, values: Values): boolean {
  for (const name in fields) if (namesLease(fields[name], values[name])) return true;
  return false;
}
