import { badInput, CacheError } from '@ebbcache/commands';
import type { Credential } from '@ebbcache/control';

const KIB = 1024;
const MIB = 1024 * KIB;

export const LIMITS = {
  requestBytes: 32 * MIB,
  requestBytesWithToken: MIB,
  requestBytesBeforeCredential: 64 * KIB,
  responseBytes: 64 * MIB,
  /** Of all requests and replies together, past the small size that each may always have. */
  transitBytes: 256 * MIB,
  smallMessageBytes: 64 * KIB,
  connectionsBeforeCredential: 2048,
  documentTokens: 50_000,
  documentDepth: 20,
  rootFields: 1000,
  expandedFields: 50_000,
  introspectionFields: 1000,
  insightFields: 5000,
  listItems: 10_000,
  subscriptionBytes: 64 * KIB,
  subscriptionsPerConnection: 100,
  operationsPerConnection: 1000,
  waitMsPerRequest: 30_000,
  minStatsIntervalMs: 100,
} as const;

/** For a request's body, or a WebSocket message. */
export function maxRequestBytes({ facts }: Credential): number {
  return facts.kind === 'TOKEN' ? LIMITS.requestBytesWithToken : LIMITS.requestBytes;
}

export function tooLarge(message: string): CacheError {
  return new CacheError('TOO_LARGE', message);
}

export function withinListLimit<List extends readonly unknown[]>(list: List, name: string): List {
  if (list.length > LIMITS.listItems) throw listTooLong(list, name);
  return list;
}

export function pageSize(first: number): number {
  if (first < 1) throw badInput(`first must be 1 or more, and is ${first}.`);
  if (first > LIMITS.listItems) throw tooLarge(`first is ${first}; a page holds at most ${LIMITS.listItems} items.`);
  return first;
}

/** The refusal of a variable with too many items, found before GraphQL spends time on coercing each. */
export function findOverlongList(
  variables: Readonly<Record<string, unknown>> | null | undefined,
): CacheError | undefined {
  for (const name in variables) {
    const value = variables[name];
    if (Array.isArray(value) && value.length > LIMITS.listItems) return listTooLong(value, `$${name.slice(0, 80)}`);
  }
  return undefined;
}

function listTooLong(list: readonly unknown[], name: string): CacheError {
  return tooLarge(`${name} has ${list.length} items; the limit is ${LIMITS.listItems}.`);
}
