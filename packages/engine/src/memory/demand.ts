/** What an annotation or the members of a large container need, beside the key's own block. */
export interface ExtraDemand {
  /** What all of them add to usedMemory after the write. */
  costBytes: number;
  /** The most that the write may have to reserve for them. */
  reserveBytes: number;
}
