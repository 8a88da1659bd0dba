import { badInput } from '@ebbcache/commands';
import { SLOT_COUNT } from '../transport/slots';

/** A place in a scan, or in a key's content. */
export interface Position {
  /** The first slot of the shard. */
  slot: number;
  /** Which run of which server gave `cursor`. It means nothing to another. */
  run: string;
  /** The backend's own. */
  cursor: string;
  /** The COUNT that gave the batch at `cursor`, and its digest, if `offset` of it is used up. */
  count: number;
  digest: string;
  offset: number;
}

export const START: Readonly<Position> = { slot: 0, run: '', cursor: '0', count: 0, digest: '', offset: 0 };

export const END: Readonly<Position> = { ...START, slot: SLOT_COUNT };

const CURSOR = /^scan:(\d{1,5}):(\w{0,8}):(\d{1,20}):(\d{1,4}):(\w{0,16}):(\d{1,10})$/;

export function encodePosition({ slot, run, cursor, count, digest, offset }: Position): string {
  return Buffer.from(['scan', slot, run, cursor, count, digest, offset].join(':')).toString('base64url');
}

export function decodePosition(text: string | null | undefined): Position {
  if (text == null) return START;
  const match = CURSOR.exec(Buffer.from(text, 'base64url').toString());
  if (!match || BigInt(match[3]) >= 2n ** 64n) {
    throw badInput('The cursor is not one that this field returned. Pass a page\'s endCursor, or omit "after".');
  }
  const [, slot, run, cursor, count, digest, offset] = match;
  return { slot: Number(slot), run, cursor, count: Number(count), digest, offset: Number(offset) };
}
