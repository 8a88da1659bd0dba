/** The keys that start with one of these. */
export type Prefixes = readonly string[];

export const ALL_KEYS: Prefixes = [''];

export function isWithin(prefixes: Prefixes, key: string): boolean {
  return prefixes.some((prefix) => key.startsWith(prefix));
}
