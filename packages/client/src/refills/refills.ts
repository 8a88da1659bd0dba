import { EbbcacheError } from '../errors.js';
import type { Claim, Client, GetOrSetOptions } from '../types.js';
import { type Claims, isDecided } from './claims.js';

const MIN_WAIT_MS = 30_000;
/** Enough to outlast a holder that dies, and the one that takes over from it. */
const WAIT_IN_LEASES = 3;

interface Job {
  key: string;
  compute(): unknown;
  options: GetOrSetOptions;
}

interface Outcome {
  /** Undefined if that is what was computed. */
  json: string | undefined;
  /** The lease ended first, so the value may be from before an invalidation. */
  isOvertaken?: boolean;
}

/** `getOrSet`. Leases pick one process to compute, and the callers within a process share one flight for a key. */
export class Refills {
  private readonly flights = new Map<string, Promise<Outcome>>();

  constructor(
    private readonly claims: Claims,
    private readonly commands: Pick<Client, 'set' | 'release'>,
    private readonly report: (error: unknown) => void,
  ) {}

  async getOrSet<Value>(key: string, compute: () => unknown, options: GetOrSetOptions = {}): Promise<Value> {
    const job = { key, compute, options };
    // Each caller parses for itself, so none shares an object, and a miss gives just what a hit would.
    const json = await this.find(job, true);
    try {
      return parse(json);
    } catch (cause) {
      this.report(new EbbcacheError('WRONG_TYPE', 'getOrSet found a value that is not JSON.', { cause }));
      return parse(JSON.stringify(await compute()));
    }
  }

  private async find(job: Job, mayRepeat: boolean): Promise<string | undefined> {
    const claim = await this.claims.attempt(job.key, termsOf(job)).catch(this.goOnWithout);
    if (claim?.value != null) return (await this.act(job, claim)).json;
    const flight = claim?.lease ? undefined : this.flights.get(job.key);
    if (!flight) return (await this.fly(job, claim)).json;
    const { json, isOvertaken } = await flight;
    // That flight may have begun before an invalidation that this call came after. The next cannot have.
    return isOvertaken && mayRepeat ? this.find(job, false) : json;
  }

  private fly(job: Job, claim: Claim | undefined): Promise<Outcome> {
    const waitMs = Math.max(MIN_WAIT_MS, WAIT_IN_LEASES * (job.options.leaseMs ?? 0));
    const mustWait = claim && !isDecided(claim);
    const decided = mustWait ? this.claims.wait(job.key, termsOf(job), waitMs).catch(this.goOnWithout) : claim;
    const flight = Promise.resolve(decided)
      .then((last) => this.act(job, last))
      .finally(() => this.flights.get(job.key) === flight && this.flights.delete(job.key));
    this.flights.set(job.key, flight);
    return flight;
  }

  private async act(job: Job, claim: Claim | undefined): Promise<Outcome> {
    if (claim?.value != null) {
      if (claim.lease) this.refresh(job, claim.lease);
      return { json: claim.value };
    }
    // With no lease nothing is stored, as nothing would stop it from undoing an invalidation.
    return claim?.lease ? this.fill(job, claim.lease) : { json: JSON.stringify(await job.compute()) };
  }

  private refresh(job: Job, lease: string): void {
    // A timer, so that the caller has the old value before a `compute` that blocks begins.
    setTimeout(() => this.fill(job, lease).catch(this.report));
  }

  private async fill({ key, compute, options: { leaseMs: _, ...options } }: Job, lease: string): Promise<Outcome> {
    let isStored: boolean | undefined;
    try {
      const json: string | undefined = JSON.stringify(await compute());
      if (json !== undefined)
        isStored = await this.commands.set(key, json, { ...options, lease }).catch(this.goOnWithout);
      return { json, isOvertaken: isStored === false };
    } finally {
      if (!isStored) this.commands.release(key, lease).catch(this.report);
    }
  }

  private readonly goOnWithout = (error: unknown): undefined => {
    this.report(error);
    return undefined;
  };
}

const termsOf = ({ options: { leaseMs, tags } }: Job) => ({ leaseMs, tags });

const parse = (json: string | undefined) => (json === undefined ? undefined : JSON.parse(json));
