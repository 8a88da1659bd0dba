import { assertName, badInput } from '@ebbcache/commands';
import { countNamedExpiries, type Expiry, namedDeadline } from '../expiry/deadline';
import { type Keyspace, NEVER } from '../keyspace';
import { NO_SLOT } from '../table/hash-index';

export type ExpireCondition = 'NX' | 'XX' | 'GT' | 'LT';

export interface ExpireOptions extends Expiry {
  when?: readonly ExpireCondition[] | null;
}

const NO_EXPIRY = -1;
const NO_KEY = -2;

const CONDITIONS: Record<ExpireCondition, (oldMs: number, newMs: number) => boolean> = {
  NX: (oldMs) => oldMs === NEVER,
  XX: (oldMs) => oldMs !== NEVER,
  GT: (oldMs, newMs) => newMs > oldMs,
  LT: (oldMs, newMs) => newMs < oldMs,
};

export function pttl(keyspace: Keyspace, key: string): number {
  const slot = keyspace.findForRead(key);
  if (slot === NO_SLOT) return NO_KEY;
  const deadlineMs = keyspace.deadlineOf(slot);
  return deadlineMs === NEVER ? NO_EXPIRY : deadlineMs - keyspace.time.nowMs;
}

export function ttl(keyspace: Keyspace, key: string): number {
  const leftMs = pttl(keyspace, key);
  return leftMs < 0 ? leftMs : Math.floor((leftMs + 500) / 1000);
}

export function del(keyspace: Keyspace, keys: readonly string[]): number {
  // All are checked first, so that a bad key deletes none.
  for (const key of keys) assertName(key, 'key');
  let removed = 0;
  for (const key of keys) {
    keyspace.leases.end(key);
    const slot = keyspace.find(key);
    if (slot === NO_SLOT) keyspace.observers.deletedMissing();
    else {
      keyspace.remove(slot, 'DELETED');
      removed++;
    }
  }
  return removed;
}

/** The distinct conditions of an `expire` whose options go together. */
export function checkedConditions(options: ExpireOptions): Set<ExpireCondition> {
  const conditions = new Set(options.when);
  if (countNamedExpiries(options) !== 1) throw badInput('expire takes exactly one of ttl, ttlMs and expiresAt.');
  if (conditions.has('NX') && conditions.size > 1) throw badInput('NX cannot go with XX, GT or LT.');
  if (conditions.has('GT') && conditions.has('LT')) throw badInput('GT cannot go with LT.');
  return conditions;
}

export function expire(keyspace: Keyspace, key: string, options: ExpireOptions): boolean {
  const conditions = checkedConditions(options);
  const deadlineMs = namedDeadline(options, keyspace.time.nowMs);
  const slot = keyspace.find(key);
  if (slot === NO_SLOT) return false;
  keyspace.touch(slot);
  for (const condition of conditions) {
    if (!CONDITIONS[condition](keyspace.deadlineOf(slot), deadlineMs)) return false;
  }
  keyspace.leases.end(key);
  if (deadlineMs <= keyspace.time.nowMs) keyspace.remove(slot, 'EXPIRED');
  else keyspace.setDeadline(slot, deadlineMs);
  return true;
}

export function persist(keyspace: Keyspace, key: string): boolean {
  const slot = keyspace.find(key);
  if (slot === NO_SLOT) return false;
  keyspace.touch(slot);
  if (keyspace.deadlineOf(slot) === NEVER) return false;
  keyspace.setDeadline(slot, NEVER);
  return true;
}
