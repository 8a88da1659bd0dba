// A list's items are named by their serial numbers, so that either end, and any position, is one lookup away.

export const SERIAL_BYTES = 4;
const BITS_PER_BYTE = 7;

/** Serial numbers wrap at 2^28, so a container holds fewer members than that. */
export const MAX_MEMBERS = 2 ** (SERIAL_BYTES * BITS_PER_BYTE) - 1;

/** Four ASCII characters. */
export function serialName(serial: number): string {
  const digit = (place: number): number => (serial >> (place * BITS_PER_BYTE)) & ((1 << BITS_PER_BYTE) - 1);
  return String.fromCharCode(digit(0), digit(1), digit(2), digit(3));
}

/** How far the item of this name is to the right of a serial number. One to its left is very far. */
export function serialsFrom(serial: number, name: string): number {
  let named = 0;
  for (let place = 0; place < SERIAL_BYTES; place++) named |= name.charCodeAt(place) << (place * BITS_PER_BYTE);
  return (named - serial) & MAX_MEMBERS;
}
