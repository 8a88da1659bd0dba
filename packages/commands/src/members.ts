import { tooLarge } from './errors';

/** A member's name and any value. A score takes no room. */
export type MemberParts = readonly unknown[];

/** Holds what one write brings to the limit, whatever its container has already. An empty member counts as one byte. */
export function assertMembersWithin(maxEntrySize: number, members: readonly MemberParts[]): void {
  const bytes = members.reduce((sum, parts) => sum + Math.max(1, textBytesOf(parts)), 0);
  if (bytes > maxEntrySize) {
    throw tooLarge(`The members would take ${bytes} bytes; maxEntrySize is ${maxEntrySize} bytes.`);
  }
}

function textBytesOf(parts: MemberParts): number {
  return parts.reduce<number>((sum, part) => sum + (typeof part === 'string' ? Buffer.byteLength(part) : 0), 0);
}
