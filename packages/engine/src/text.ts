import { badInput, CacheError } from './errors';

export const MAX_KEY_BYTES = 8192;

/** UTF-8 has no form for a lone surrogate: storing one would hand back other text. */
export function assertUnicode(text: string, what: string): void {
  if (!text.isWellFormed()) throw badInput(`The ${what} holds a lone surrogate, so it is not Unicode text.`);
}

/** Checks a key, or other text that has a key's limit. */
export function assertName(text: string, what: string): void {
  // A UTF-16 unit takes at most 3 bytes, so short text needs no measuring.
  if (text.length * 3 > MAX_KEY_BYTES) {
    const bytes = Buffer.byteLength(text);
    if (bytes > MAX_KEY_BYTES) {
      throw new CacheError('TOO_LARGE', `The ${what} is ${bytes} bytes; the limit is ${MAX_KEY_BYTES} bytes (8 KiB).`);
    }
  }
  assertUnicode(text, what);
}

/** A copy to keep. Text that was cut from a request would otherwise hold the whole request in memory. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}
