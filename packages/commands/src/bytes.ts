import { isUtf8 } from 'node:buffer';
import { badInput, CacheError } from './errors';
import type { Text } from './text';

/** How a string's value is written in a request and its answer. */
export type Encoding = 'UTF8' | 'BASE64';

/** Either alphabet, with or without padding, and with the line breaks that tools put in. */
const BASE64 = /^[\w+/\- \t\r\n]*={0,2}\s*$/;

export function decodeBase64(text: string, what: string): Buffer {
  const bytes = BASE64.test(text) ? Buffer.from(text, 'base64') : undefined;
  // Six bits left over make no byte, so something was cut off.
  if (bytes && text.replace(/[=\s]+/g, '').length % 4 !== 1) return bytes;
  throw badInput(
    `The ${what} is not base64, as encoding: BASE64 says that it is. Nothing may come before it, such as "data:".`,
  );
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
