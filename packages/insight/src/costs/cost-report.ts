/** A cost of 0 is one that has been forgotten. */
export type KnownCost = readonly [hash: number, check: number, costMs: number, atMs: number];

export interface CostTotals {
  savedMs: number;
  missCostMs: number;
}

/** What one node has learned and counted since its last report. */
export interface CostReport extends CostTotals {
  costs: KnownCost[];
}

export const MAX_COSTS_PER_REPORT = 2048;
