import { createHash } from 'node:crypto';
import { type Argument, type Arguments, badInput, CacheError, COMMANDS, type CommandName } from '@ebbcache/commands';
import { slotOf, tagOfSlot } from './transport/slots';

type Values = Readonly<Record<string, unknown>>;

export const LEASE_PREFIX = 'ebbcache:lease:{';
export const TAG_PREFIX = 'ebbcache:tag:{';
export const DIGEST_LENGTH = 16;
export const INVALIDATION_LOG_KEY = `${TAG_PREFIX}log}`;
/** How a lease's set holds the stamps that it was claimed with, and the digests of the tags that end it, end to end. */
export const DIGESTS_MEMBER_PREFIX = 'digests:';
export const STAMP_MEMBER_PREFIX = 'stamp:';

/** Whether the driver keeps it for itself. The API hides and refuses such keys. */
export function isOwnKey(key: string): boolean {
  return key.startsWith(LEASE_PREFIX) || isTagKey(key);
}

export const isTagKey = (key: string): boolean => key.startsWith(TAG_PREFIX);

export const IS_OWN_KEY = `
local function isOwnKey(key)
  return string.sub(key, 1, ${LEASE_PREFIX.length}) == '${LEASE_PREFIX}' or string.sub(key, 1, ${TAG_PREFIX.length}) == '${TAG_PREFIX}'
end`;

/** Stands for a tag of any length, so that checking one has a fixed cost. */
export function digestOf(tag: string): string {
  return createHash('sha256').update(tag).digest('base64url').slice(0, DIGEST_LENGTH);
}

export const tagKeyOfDigest = (digest: string): string => `${TAG_PREFIX}${digest}}`;

export const tagKeyOf = (tag: string): string => tagKeyOfDigest(digestOf(tag));

/**
 * Where a key's lease lives: in the key's own slot, so that one script can work on both. It is a set of 'held',
 * 'id:…' and what it knows of tags, which can be tested by write commands alone. Those count no hit or miss.
 */
export function leaseKeyOf(key: string): string {
  return `${LEASE_PREFIX}${tagOfSlot(slotOf(key))}}${key}`;
}

/** How a lease's set holds its id. The prefix keeps a caller's text from passing for the set's other members. */
export function leaseMember(lease: string): string {
  return `id:${lease}`;
}

/** For an atomic operation, which is refused whole. */
export function assertNoOwnKeys(keys: readonly string[]): void {
  if (keys.some(isOwnKey)) throw reservedKey();
}

function reservedKey(): CacheError {
  return badInput(
    `On this backend, keys that start with "${LEASE_PREFIX}" or "${TAG_PREFIX}" are kept for leases and tags.`,
  );
}

/** Refuses arguments that name one of the driver's own keys. In a list whose items fail alone, the item gives way to the error. */
export function withoutOwnKeys<Args extends Values>(name: CommandName, args: Args): Args {
  const declared = COMMANDS[name].args;
  let allowed = args;
  for (const argumentName in declared) {
    const argument = declared[argumentName];
    const given = args[argumentName];
    if (!namesOwnKey(argument, given)) continue;
    const { shape } = argument;
    const error = reservedKey();
    if (shape.kind !== 'list' || !shape.itemsFailAlone) throw error;
    const items = (given as unknown[]).map((item) => (namesOwnKey(shape.item, item) ? error : item));
    allowed = { ...allowed, [argumentName]: items };
  }
  return allowed;
}

function namesOwnKey({ shape, reach }: Argument, given: unknown): boolean {
  if (!reach || given == null || given instanceof CacheError) return false;
  if (shape.kind === 'list') return (given as unknown[]).some((item) => namesOwnKey(shape.item, item));
  if (shape.kind === 'record') return anyNamesOwnKey(shape.fields, given as Values);
  return reach === 'key' && isOwnKey(given as string);
}

function anyNamesOwnKey(fields: Arguments, values: Values): boolean {
  for (const name in fields) if (namesOwnKey(fields[name], values[name])) return true;
  return false;
}
