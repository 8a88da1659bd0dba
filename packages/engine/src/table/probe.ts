/** 64 secret bits. Keys come from strangers, who must not be able to pick ones that collide. */
export type HashSeed = readonly [number, number];

const FINAL_ROUNDS = 3;

/** The key being looked up, as UTF-8 with its hash. One is reused for every lookup, so that a lookup allocates nothing. */
export class Probe {
  bytes: Buffer = Buffer.alloc(0);
  words: Int32Array = new Int32Array(0);
  length = 0;
  hash = 0;
  private readonly seedLow: number;
  private readonly seedHigh: number;

  constructor(seed: HashSeed) {
    this.seedLow = seed[0] | 0;
    this.seedHigh = seed[1] | 0;
  }

  load(key: string): this {
    this.reserve(key.length * 3);
    this.length = this.bytes.write(key);
    this.hash = this.halfSipHash();
    return this;
  }

  private reserve(byteCount: number): void {
    if (byteCount + 4 <= this.bytes.length) return;
    this.words = new Int32Array(Math.max(32, byteCount >>> 1));
    this.bytes = Buffer.from(this.words.buffer);
  }

  /** HalfSipHash-1-3 (Aumasson and Bernstein): a keyed hash that needs only 32-bit arithmetic. */
  private halfSipHash(): number {
    const { words, length } = this;
    const wholeWords = length >>> 2;
    const lastWord = (words[wholeWords] & ((1 << ((length & 3) * 8)) - 1)) | (length << 24);
    let v0 = this.seedLow;
    let v1 = this.seedHigh;
    let v2 = v0 ^ 0x6c796765;
    let v3 = v1 ^ 0x74656462;
    for (let round = 0; round <= wholeWords + FINAL_ROUNDS; round++) {
      let word = 0;
      if (round < wholeWords) word = words[round];
      else if (round === wholeWords) word = lastWord;
      else if (round === wholeWords + 1) v2 ^= 0xff;
      v3 ^= word;
      v0 = (v0 + v1) | 0;
      v1 = rotateLeft(v1, 5) ^ v0;
      v0 = rotateLeft(v0, 16);
      v2 = (v2 + v3) | 0;
      v3 = rotateLeft(v3, 8) ^ v2;
      v0 = (v0 + v3) | 0;
      v3 = rotateLeft(v3, 7) ^ v0;
      v2 = (v2 + v1) | 0;
      v1 = rotateLeft(v1, 13) ^ v2;
      v2 = rotateLeft(v2, 16);
      v0 ^= word;
    }
    return v1 ^ v3;
  }
}

function rotateLeft(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}
