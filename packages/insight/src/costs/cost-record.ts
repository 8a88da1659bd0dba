import { costMsOfGrade, gradeOfCost } from '@ebbcache/engine';
import { type KnownCost, MAX_COSTS_PER_REPORT } from './cost-report';

const WAYS = 4;
const SETS = 2 ** 18;
const GRADE_MASK = 0xff;

export const COST_RECORD_BYTES = SETS * WAYS * Int32Array.BYTES_PER_ELEMENT;

/** Some of a record's costs, in the order in which another must keep them. */
export interface CostPage {
  firstSet: number;
  /** Null after the last page. */
  nextSet: number | null;
  costs: KnownCost[];
}

/**
 * The last known costs of up to a million keys, for a cache that cannot hold them itself. It is set-associative, as a
 * CPU's cache is: `hash` picks a set of four words, the most recently used first, and each word holds 24 bits of
 * `check`, a second hash, above a grade. So its memory is fixed at 4 MB and every call is O(1), whatever the keys.
 */
export class CostRecord {
  /** Leaves out changes of order, which are not worth a save. */
  changeCount = 0;
  private readonly words = new Int32Array(SETS * WAYS);
  /** Files hold these as they are, so a change of their layout, the hashes or the grades is a new file format. */
  readonly bytes = new Uint8Array(this.words.buffer);

  keep(hash: number, check: number, costMs: number): void {
    const start = startOfSet(hash);
    const way = this.wayOf(start, check) ?? WAYS - 1;
    this.putFirst(start, way, (check & ~GRADE_MASK) | gradeOfCost(costMs));
    this.changeCount++;
  }

  forget(hash: number, check: number): void {
    const start = startOfSet(hash);
    const way = this.wayOf(start, check);
    if (way === undefined) return;
    this.words.copyWithin(start + way, start + way + 1, start + WAYS);
    this.words[start + WAYS - 1] = 0;
    this.changeCount++;
  }

  /** 0 if it is not known. */
  costMsOf(hash: number, check: number): number {
    const start = startOfSet(hash);
    const way = this.wayOf(start, check);
    if (way === undefined) return 0;
    const word = this.words[start + way];
    this.putFirst(start, way, word);
    return costMsOfGrade(word & GRADE_MASK);
  }

  pageFrom(firstSet: number): CostPage {
    const costs: KnownCost[] = [];
    let set = firstSet;
    for (; set < SETS && costs.length + WAYS <= MAX_COSTS_PER_REPORT; set++) {
      for (let way = WAYS - 1; way >= 0; way--) {
        const word = this.words[set * WAYS + way];
        if (word !== 0) costs.push([set, word & ~GRADE_MASK, costMsOfGrade(word & GRADE_MASK)]);
      }
    }
    return { firstSet, nextSet: set < SETS ? set : null, costs };
  }

  private wayOf(start: number, check: number): number | undefined {
    for (let way = 0; way < WAYS; way++) if (((this.words[start + way] ^ check) & ~GRADE_MASK) === 0) return way;
    return undefined;
  }

  private putFirst(start: number, way: number, word: number): void {
    for (let at = start + way; at > start; at--) this.words[at] = this.words[at - 1];
    this.words[start] = word;
  }
}

const startOfSet = (hash: number): number => (hash & (SETS - 1)) * WAYS;
