export const SLOT_COUNT = 16_384;

const CRC16_TABLE = Uint16Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 8;
  for (let bit = 0; bit < 8; bit++) crc = crc & 0x8000 ? (crc << 1) ^ 0x1021 : crc << 1;
  return crc;
});

const TAG_DIGITS = '0123456789abcdefghijklmnopqrstuvwxyz';

let tagsBySlot: Uint32Array | undefined;

/** The key's slot in a Cluster. iovalkey's own function misplaces a key with a } after a {}, as JSON often has. */
export function slotOf(key: string): number {
  const open = key.indexOf('{');
  const close = open < 0 ? -1 : key.indexOf('}', open);
  return crc16(close > open + 1 ? key.slice(open + 1, close) : key) % SLOT_COUNT;
}

/** A short hash tag that puts a key in this slot. */
export function tagOfSlot(slot: number): string {
  return prepareTags()[slot].toString(TAG_DIGITS.length);
}

/** The first call takes milliseconds, so it is made before any command. */
export function prepareTags(): Uint32Array {
  tagsBySlot ??= findTags();
  return tagsBySlot;
}

function crc16(text: string): number {
  let crc = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 0x7f) return addBytes(crc, Buffer.from(text.slice(index)));
    crc = addByte(crc, code);
  }
  return crc;
}

function addBytes(start: number, bytes: Buffer): number {
  let crc = start;
  for (let index = 0; index < bytes.length; index++) crc = addByte(crc, bytes[index]);
  return crc;
}

function addByte(crc: number, byte: number): number {
  return ((crc << 8) & 0xffff) ^ CRC16_TABLE[(crc >> 8) ^ byte];
}

/** For each slot, the lowest number above 0 whose base-36 form falls in it. */
function findTags(): Uint32Array {
  const tags = new Uint32Array(SLOT_COUNT);
  const base = TAG_DIGITS.length;
  // Tags that differ in their last digit share the rest of the checksum, which keeps this to milliseconds.
  for (let stem = 0, missing = SLOT_COUNT; missing > 0; stem++) {
    const stemCrc = stem === 0 ? 0 : crc16(stem.toString(base));
    for (let digit = stem === 0 ? 1 : 0; digit < base; digit++) {
      const slot = addByte(stemCrc, TAG_DIGITS.charCodeAt(digit)) % SLOT_COUNT;
      if (tags[slot] !== 0) continue;
      tags[slot] = stem * base + digit;
      missing--;
    }
  }
  return tags;
}
