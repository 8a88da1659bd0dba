import type { Side } from '@ebbcache/commands';

/**
 * A hash's field and value, a sorted set's member and score, or a set's member or a list's item with "".
 */
export type Member = readonly [name: string, payload: string | number];

/** One change to a container. The log stores it as JSON, so its shape is part of the file format. */
export type Edit =
  /** Hashes, sets and sorted sets. No name comes twice. */
  | { readonly op: 'put'; readonly members: readonly Member[] }
  | { readonly op: 'remove'; readonly names: readonly string[] }
  /** Lists. */
  | { readonly op: 'push'; readonly side: Side; readonly items: readonly string[] }
  | { readonly op: 'trim'; readonly left: number; readonly right: number };

/** What commands read, however the container is stored. */
export interface ContainerView {
  readonly size: number;
  /** The text of all members, which maxEntrySize bounds. */
  readonly textBytes: number;
  payloadOf(name: string): string | number | undefined;
  /** By position, from `start` up to and without `end`. A sorted set is in order of score. */
  slice(start: number, end: number): Iterable<Member>;
}

export function textBytesOf([name, payload]: Member): number {
  return Buffer.byteLength(name) + (typeof payload === 'string' ? Buffer.byteLength(payload) : 0);
}
