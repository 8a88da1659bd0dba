import type { CacheError } from '@ebbcache/commands';

/** Each quota has this much more in reserve, so that whoever needs little is served when others have taken the rest. */
const WITH_RESERVE = 1.25;
/** The part of its own limit that counts as little. */
const LITTLE = 1 / 64;

/** A bound on something that callers make the server hold. What is counted here is also counted in its parents. */
export class Quota {
  used = 0;

  constructor(
    readonly limit: number,
    private readonly parent: Quota | undefined,
    /** `amount` is what one holder asked for in all. */
    private readonly refusalFor: (amount: number, limit: number) => CacheError,
  ) {}

  get isFull(): boolean {
    return this.used >= this.limit || (this.parent?.isFull ?? false);
  }

  /** Undefined if there is room. */
  refusalOf(growth: number, amount: number, mayUseReserve: boolean): CacheError | undefined {
    const used = this.used + growth;
    if (used > this.limit * (mayUseReserve ? WITH_RESERVE : 1)) return this.refusalFor(amount, this.limit);
    return this.parent?.refusalOf(growth, amount, used <= this.limit * LITTLE);
  }

  add(growth: number): void {
    this.used += growth;
    this.parent?.add(growth);
  }
}

/** What one request, reply or connection holds of a quota. */
export class Reservation {
  amount = 0;

  constructor(private readonly quota: Quota) {}

  /** Returns the refusal, and holds what it did before, if there is no room. */
  tryResize(amount: number, mayUseReserve = false): CacheError | undefined {
    const growth = amount - this.amount;
    const refusal = growth > 0 ? this.quota.refusalOf(growth, amount, mayUseReserve) : undefined;
    if (!refusal) this.force(amount);
    return refusal;
  }

  /** Throws the refusal. */
  resize(amount: number, mayUseReserve = false): void {
    const refusal = this.tryResize(amount, mayUseReserve);
    if (refusal) throw refusal;
  }

  /** For what is held already, whether or not there is room. */
  force(amount: number): void {
    this.quota.add(amount - this.amount);
    this.amount = amount;
  }

  release(): void {
    this.force(0);
  }
}
