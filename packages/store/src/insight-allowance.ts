import { MemoryAccount } from '@ebbcache/engine';
import { WhatIfBudget } from '@ebbcache/insight';

/** What the insight of all namespaces may spend, beside the memory of their keys. */
export class InsightAllowance {
  readonly budget = new WhatIfBudget();
  readonly account: MemoryAccount;

  constructor(limitBytes = Number.POSITIVE_INFINITY) {
    this.account = new MemoryAccount(limitBytes);
  }
}
