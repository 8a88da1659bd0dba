import { EbbcacheError } from '../errors.js';
import type { Bytes } from './results.js';

/** A string's value: text, or any bytes. */
export type Value = string | Uint8Array;

export const AS_BYTES = { encoding: 'BASE64' } as const;

/** Well under the number of arguments that a call may have. */
const BYTES_PER_CALL = 8192;

function toBase64(value: Value): string {
  // TextEncoder would turn one into U+FFFD, where the server refuses it.
  if (typeof value === 'string' && /\p{Cs}/u.test(value)) {
    throw new EbbcacheError('BAD_USER_INPUT', 'A value has a lone surrogate, so it is not Unicode text.');
  }
  const view = typeof value === 'string' ? new TextEncoder().encode(value) : value;
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  let binary = '';
  for (let start = 0; start < bytes.length; start += BYTES_PER_CALL) {
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + BYTES_PER_CALL));
  }
  return btoa(binary);
}

export function fromBase64(text: string | null): Bytes | null {
  if (text === null) return null;
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

export const withBytes = <Holder extends { value: string | null }>(holder: Holder) => ({
  ...holder,
  value: fromBase64(holder.value),
});

/** Null for bytes that are not UTF-8. */
export function textOf(bytes: Bytes): string | null {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return null;
  }
}

/** A command has one encoding, so if any of its values is bytes, all go as base64. */
export function encoderFor(values: readonly (Value | undefined)[]) {
  // Not `instanceof`, which fails for an array from another frame or a test runner's sandbox.
  const hasBytes = values.some(ArrayBuffer.isView);
  const encode = (value: Value | undefined): string =>
    // Whatever else it is, the check of the arguments names it.
    hasBytes && (typeof value === 'string' || ArrayBuffer.isView(value)) ? toBase64(value) : (value as string);
  return { encode, encoding: hasBytes ? AS_BYTES : {} };
}
