import { isUtf8 } from 'node:buffer';
import { badInput, CacheError } from './errors';
import type { Text } from './text';

/** How a string's value is written in a request and its answer. */
export type Encoding = 'UTF8' | 'BASE64';

/** One character, so that the search cannot backtrack. */
const NEITHER_DIGIT_NOR_LINE_BREAK = /[^\w+/\-\r\n]/;

/**
 * Takes either alphabet, with or without padding, and with the line breaks that tools put in. A space within is refused,
 * as it may be a `+` that passed through a URL.
 */
export function decodeBase64(text: string, what: string): Buffer {
  const padded = text.trim();
  const digits = withoutPad(withoutPad(padded));
  if (!NEITHER_DIGIT_NOR_LINE_BREAK.test(digits)) {
    const bytes = Buffer.from(digits, 'base64');
    if (bytes.length % 3 !== 0 || (digits.length === padded.length && !hasSpareDigit(digits, bytes))) return bytes;
  }
  throw badInput(
    `The ${what} is not base64, as encoding: BASE64 says that it is. It may hold line breaks but no spaces, and nothing may come before it, such as "data:".`,
  );
}

const withoutPad = (text: string): string => (text.endsWith('=') ? text.slice(0, -1) : text);

/** Six bits left over after whole groups make no byte, so something was cut off. */
function hasSpareDigit(digits: string, bytes: Buffer): boolean {
  if (digits.length === (bytes.length / 3) * 4) return false;
  // One more digit then makes a byte. Decoding again is quicker than counting the line breaks.
  return Buffer.from(`${digits}A`, 'base64').length > bytes.length;
}

export function notText(): CacheError {
  return new CacheError(
    'WRONG_TYPE',
    "These bytes are not UTF-8 text. Read a string's value with encoding: BASE64, or with the client's getBytes.",
  );
}

/** For a command that is about to remove or change what it returns. Other reads are checked as they are encoded. */
export function assertReadableAs(encoding: Encoding | null | undefined, value: Text): void {
  if (encoding !== 'BASE64' && typeof value !== 'string' && !isUtf8(value)) throw notText();
}
