import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { value } from './command';

/** Every value in these sequences that is not UTF-8: a stray byte, a cut character, a surrogate, an overlong form. */
export const NOT_TEXT = ['ff', 'c3', 'eda080', 'c080', '37ff', `${'00e9'.repeat(2000)}80`].map((hex) =>
  Buffer.from(hex, 'hex'),
);

export const base64 = fc
  .oneof(
    fc.constantFrom(...NOT_TEXT),
    value.map((text) => Buffer.from(text)),
  )
  .map((bytes) => bytes.toString('base64'));

export const bytesOf = (text: string): Buffer => Buffer.from(text, 'base64');
export const asBase64 = (reply: unknown) => (reply as Buffer | null)?.toString('base64') ?? null;

/** Valkey has no text, so ebbcache's refusal to read other bytes as text is stood in for here. */
export function asText(reply: unknown): string | null {
  if (reply !== null && !isUtf8(reply as Buffer)) throw new Error('WRONGTYPE');
  return reply?.toString() ?? null;
}
