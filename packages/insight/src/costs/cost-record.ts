import { costMsOfGrade, gradeOfCost } from '@ebbcache/engine';
import { type KnownCost, MAX_COSTS_PER_REPORT } from './cost-report';

const WAYS = 4;
const SETS = 2 ** 18;
const GRADE_MASK = 0xff;
/** A set is four 32-bit words, and then a 64-bit time for each. */
export const COST_SET_BYTES = WAYS * (4 + 8);
export const COST_RECORD_BYTES = SETS * COST_SET_BYTES;
/** Puts a change after the one that it replaces, whatever the clock says. */
const STEP_MS = 0.001;

/** It is empty unless `untilMs` is the later. */
export interface TimeSpan {
  sinceMs: number;
  untilMs: number;
}

/** Some of a record's costs, the least recently used of each set first. */
export interface CostPage {
  firstSet: number;
  /** Null after the last page. */
  nextSet: number | null;
  costs: KnownCost[];
}

/**
 * The last known costs of up to a million keys, for a cache that cannot hold them itself. It is set-associative, as a
 * CPU's cache is: `hash` picks a set of four words, the most recently used first, and each word holds 24 bits of
 * `check`, a second hash, above a grade. So its memory is fixed at 12 MB, and a call for a key is O(1).
 *
 * Each word has the time of its last change, and a forgotten cost leaves its word with no grade. So records can be merged
 * in any order, and the later change wins.
 */
export class CostRecord {
  /** Leaves out changes of order, which are not worth a save. */
  changeCount = 0;
  /** Files hold these as they are, so a change of their layout, the hashes or the grades is a new file format. */
  readonly bytes = new Uint8Array(COST_RECORD_BYTES);
  private readonly words = new Int32Array(this.bytes.buffer);
  private readonly timesMs = new Float64Array(this.bytes.buffer);

  /** For a write that this node has seen. Gives what other records must merge. */
  keep(hash: number, check: number, costMs: number, nowMs: number): KnownCost {
    const set = setOf(hash);
    const way = this.wayOf(set, check);
    const atMs = way === undefined ? nowMs : Math.max(nowMs, this.timesMs[timeAt(set, way)] + STEP_MS);
    const cost: KnownCost = [hash, check, costMs, atMs];
    this.merge(cost);
    return cost;
  }

  merge([hash, check, costMs, atMs]: KnownCost): void {
    const set = setOf(hash);
    const way = this.wayOf(set, check);
    if (way === undefined ? costMs === 0 : atMs <= this.timesMs[timeAt(set, way)]) return;
    this.putFirst(set, way ?? WAYS - 1, (check & ~GRADE_MASK) | (costMs && gradeOfCost(costMs)), atMs);
    this.changeCount++;
  }

  /** Only the cost that it knows: a refill on another node still counts, however their clocks differ. */
  forget(hash: number, check: number): void {
    const set = setOf(hash);
    const way = this.wayOf(set, check);
    if (way !== undefined) this.erase(set, way, 0);
  }

  forgetAll(nowMs: number): void {
    for (let set = 0; set < SETS; set++) for (let way = 0; way < WAYS; way++) this.erase(set, way, nowMs);
  }

  /** 0 if it is not known. */
  costMsOf(hash: number, check: number): number {
    const set = setOf(hash);
    const way = this.wayOf(set, check);
    if (way === undefined) return 0;
    const word = this.words[wordAt(set, way)];
    this.putFirst(set, way, word, this.timesMs[timeAt(set, way)]);
    return costMsOfGrade(word & GRADE_MASK);
  }

  /** Of the changes within a span. An unused word's time is 0, which is in none. */
  pageFrom(firstSet: number, { sinceMs, untilMs }: TimeSpan): CostPage {
    const costs: KnownCost[] = [];
    let set = firstSet;
    for (; set < SETS && costs.length + WAYS <= MAX_COSTS_PER_REPORT; set++) {
      for (let way = WAYS - 1; way >= 0; way--) {
        const atMs = this.timesMs[timeAt(set, way)];
        if (atMs <= sinceMs || atMs > untilMs) continue;
        const word = this.words[wordAt(set, way)];
        costs.push([set, word & ~GRADE_MASK, costMsOfGrade(word & GRADE_MASK), atMs]);
      }
    }
    return { firstSet, nextSet: set < SETS ? set : null, costs };
  }

  private wayOf(set: number, check: number): number | undefined {
    for (let way = 0; way < WAYS; way++) if (((this.words[wordAt(set, way)] ^ check) & ~GRADE_MASK) === 0) return way;
    return undefined;
  }

  private putFirst(set: number, way: number, word: number, atMs: number): void {
    const { words, timesMs } = this;
    for (let to = way; to > 0; to--) {
      words[wordAt(set, to)] = words[wordAt(set, to - 1)];
      timesMs[timeAt(set, to)] = timesMs[timeAt(set, to - 1)];
    }
    words[wordAt(set, 0)] = word;
    timesMs[timeAt(set, 0)] = atMs;
  }

  private erase(set: number, way: number, earliestMs: number): void {
    const { words, timesMs } = this;
    if ((words[wordAt(set, way)] & GRADE_MASK) === 0) return;
    words[wordAt(set, way)] &= ~GRADE_MASK;
    timesMs[timeAt(set, way)] = Math.max(earliestMs, timesMs[timeAt(set, way)] + STEP_MS);
    this.changeCount++;
  }
}

const setOf = (hash: number): number => hash & (SETS - 1);
const wordAt = (set: number, way: number): number => set * (COST_SET_BYTES / 4) + way;
const timeAt = (set: number, way: number): number => set * (COST_SET_BYTES / 8) + WAYS / 2 + way;
