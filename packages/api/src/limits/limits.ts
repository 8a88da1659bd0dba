import { assertListLength, assertPageSize } from '@ebbcache/commands';
import type { Credential } from '@ebbcache/control';
import { MESSAGE_LIMITS } from '@ebbcache/dispatch';

const KIB = 1024;

export const LIMITS = {
  ...MESSAGE_LIMITS,
  requestBytesBeforeCredential: 64 * KIB,
  connectionsBeforeCredential: 2048,
  documentDepth: 20,
  rootFields: 1000,
  introspectionFields: 1000,
  insightFields: 5000,
  subscriptionBytes: 64 * KIB,
  subscriptionsPerConnection: 100,
  operationsPerConnection: 1000,
  minStatsIntervalMs: 100,
} as const;

/** Parsing cannot be sliced, so these bound its time and its memory. */
export interface ParsingLimits {
  readonly jsonValues: number;
  /** Of its tokens, of its comments, and of its selections once fragments are expanded. */
  readonly documentSize: number;
  /** Of its backslashes and line ends together. The lexer cuts a string at each. */
  readonly documentCuts: number;
}

const PARSING_LIMITS: ParsingLimits = { jsonValues: 2_000_000, documentSize: 50_000, documentCuts: 2_000_000 };
const PARSING_LIMITS_WITH_TOKEN: ParsingLimits = { jsonValues: 32_000, documentSize: 16_000, documentCuts: 100_000 };

export function parsingLimitsOf({ facts }: Credential): ParsingLimits {
  return facts.kind === 'TOKEN' ? PARSING_LIMITS_WITH_TOKEN : PARSING_LIMITS;
}

export function withinListLimit<List extends readonly unknown[]>(list: List, name: string): List {
  assertListLength(list.length, name);
  return list;
}

export function pageSize(first: number): number {
  assertPageSize(first);
  return first;
}

/** Refuses a variable with too many items, before any time is spent on coercing each. */
export function assertShortLists(variables: Readonly<Record<string, unknown>> | null | undefined): void {
  for (const name in variables) {
    const value = variables[name];
    if (Array.isArray(value)) assertListLength(value.length, `$${name.slice(0, 80)}`);
  }
}
