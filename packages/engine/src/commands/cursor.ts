import { badInput } from '@ebbcache/commands';

const CURSOR = /^slot:(\d{1,10})$/;

export function encodeCursor(slot: number): string {
  return Buffer.from(`slot:${slot}`).toString('base64url');
}

export function decodeCursor(cursor: string): number {
  const match = CURSOR.exec(Buffer.from(cursor, 'base64url').toString());
  if (!match)
    throw badInput('The cursor is not one that this field returned. Pass a page\'s endCursor, or omit "after".');
  return Number(match[1]);
}
