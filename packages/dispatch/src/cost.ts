import type { ArgumentCheck } from '@ebbcache/commands';

// A token's rate limit is counted in keys. These are the rates at which size counts beside them.

const BYTES_PER_KEY = 16 * 1024;
const ITEMS_PER_KEY = 100;

export function costOfArguments({ itemCount, characterCount }: ArgumentCheck, namedKeys: number): number {
  return Math.floor(Math.max(0, itemCount - namedKeys) / ITEMS_PER_KEY) + Math.floor(characterCount / BYTES_PER_KEY);
}

export function costOfReply(bytes: number): number {
  return Math.floor(bytes / BYTES_PER_KEY);
}
