export const SLOT_COUNT = 16_384;

const CRC16_TABLE = Uint16Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 8;
  for (let bit = 0; bit < 8; bit++) crc = crc & 0x8000 ? (crc << 1) ^ 0x1021 : crc << 1;
  return crc;
});

let tagsBySlot: Uint32Array | undefined;

/** The key's slot in a Cluster. iovalkey's own function misplaces a key with a } after a {}, as JSON often has. */
export function slotOf(key: string): number {
  const open = key.indexOf('{');
  const close = open < 0 ? -1 : key.indexOf('}', open);
  return crc16(close > open + 1 ? key.slice(open + 1, close) : key) % SLOT_COUNT;
}

/** A short hash tag that puts a key in this slot. */
export function tagOfSlot(slot: number): string {
  tagsBySlot ??= findTags();
  return tagsBySlot[slot].toString(36);
}

function crc16(text: string): number {
  let crc = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 0x7f) return Buffer.from(text.slice(index)).reduce(addByte, crc);
    crc = addByte(crc, code);
  }
  return crc;
}

function addByte(crc: number, byte: number): number {
  return ((crc << 8) & 0xffff) ^ CRC16_TABLE[(crc >> 8) ^ byte];
}

/** For each slot, the lowest number whose base-36 form falls in it. */
function findTags(): Uint32Array {
  const tags = new Uint32Array(SLOT_COUNT);
  for (let tag = 1, missing = SLOT_COUNT; missing > 0; tag++) {
    const slot = slotOf(tag.toString(36));
    if (tags[slot] !== 0) continue;
    tags[slot] = tag;
    missing--;
  }
  return tags;
}
