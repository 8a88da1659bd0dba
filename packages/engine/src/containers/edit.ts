import type { ReplyMeter, Side, StoredMember, Text } from '@ebbcache/commands';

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
  /** What all members count for, which maxEntrySize bounds. */
  readonly textBytes: number;
  /** Text is reserved in `reply` before it is copied. */
  payloadOf(name: string, reply?: ReplyMeter): Text | number | undefined;
  /** By position, from `start` up to and without `end`. A sorted set is in order of score. */
  read(start: number, end: number, reply?: ReplyMeter): Iterable<StoredMember>;
}

/** What a member with this much text counts for against maxEntrySize. An empty one takes memory too. */
export const countedBytes = (textBytes: number): number => Math.max(1, textBytes);

export function textBytesOf([name, payload]: Member): number {
  return Buffer.byteLength(name) + (typeof payload === 'string' ? Buffer.byteLength(payload) : 0);
}
