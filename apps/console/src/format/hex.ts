const BYTES_PER_LINE = 16;

export function readBase64(text: string): Uint8Array {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

const hex = (number: number, digits: number): string => number.toString(16).padStart(digits, '0');
const printable = (byte: number): string => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '.');

/** As `xxd` lays it out. `offset` is where in the whole value these bytes start. */
export function hexDump(bytes: Uint8Array, offset: number): string {
  const lines: string[] = [];
  for (let start = 0; start < bytes.length; start += BYTES_PER_LINE) {
    const line = [...bytes.subarray(start, start + BYTES_PER_LINE)];
    const digits = line.map((byte, index) => (index % 2 ? '' : ' ') + hex(byte, 2)).join('');
    lines.push(`${hex(offset + start, 8)}:${digits.padEnd(BYTES_PER_LINE * 2.5)}  ${line.map(printable).join('')}`);
  }
  return lines.join('\n');
}
