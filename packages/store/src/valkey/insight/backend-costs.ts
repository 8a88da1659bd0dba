import { CacheError, type CheckedCommand } from '@ebbcache/commands';
import { costMsOfGrade, gradeOfCost, type Probe, RecentMisses } from '@ebbcache/engine';
import {
  type Action,
  CostRecord,
  type CostReport,
  type CostTotals,
  type KnownCost,
  MAX_COSTS_PER_REPORT,
} from '@ebbcache/insight';
import type { Runtime } from '../../runtime';
import { factsOfLease } from '../lease-id';
import { sharedHasher } from './shared-hasher';

const MAX_UNREPORTED_COSTS = 10 * MAX_COSTS_PER_REPORT;

const noNews = (): CostReport => ({ savedMs: 0, missCostMs: 0, costs: [] });

/**
 * The costs of a backend's keys. They stay in the API nodes, which tell each other, because a cost in a value would
 * make it unreadable to other Redis clients. Its memory is outside insight's allowance, as backends are few.
 */
export class BackendCosts {
  /** Of all nodes, since this one started. */
  readonly totals: CostTotals = { savedMs: 0, missCostMs: 0 };
  /** Undefined until there is a cost. */
  record: CostRecord | undefined;
  private unreported = noNews();
  private readonly misses = new RecentMisses();
  private readonly hasher: Probe;
  private readonly checker: Probe;

  constructor(
    namespaceId: string,
    private readonly clock: Pick<Runtime, 'nowMs'>,
    private readonly onMissCosted: (key: string, costMs: number) => void,
  ) {
    this.hasher = sharedHasher(namespaceId);
    this.checker = sharedHasher(`${namespaceId} check`);
    this.misses.widen();
  }

  get hasReport(): boolean {
    const { savedMs, missCostMs, costs } = this.unreported;
    return savedMs > 0 || missCostMs > 0 || costs.length > 0;
  }

  costMsOf(key: string): number | null {
    return this.record?.costMsOf(...this.hashesOf(key)) || null;
  }

  /** Call it before `noteUse` for the same command. As on the embedded driver, a token gives no cost. */
  noteCommand({ name, args, caller }: CheckedCommand, result: unknown, startMs: number): void {
    if (name === 'rename' && result === true) {
      const costMs = caller.isToken ? null : this.costMsOf(args.key);
      if (costMs) this.keep(...this.hashesOf(args.newKey), costMs);
      else this.record?.forget(...this.hashesOf(args.newKey));
    }
    if (caller.isToken) return;
    if (name === 'set' && result === true) {
      const lease = args.lease == null ? undefined : factsOfLease(args.lease);
      this.noteWrite(args.key, args.costMs ?? (lease && Math.max(0, startMs - lease.claimedAtMs)), lease?.isForMiss);
    } else if (name === 'setMany' && Array.isArray(result)) {
      for (const [index, entry] of args.entries.entries()) {
        if (result[index] === true && !(entry instanceof CacheError)) this.noteWrite(entry.key, entry.costMs);
      }
    }
  }

  /** Gives the time that it saved. */
  noteUse(action: Action, key: string): number {
    if (action !== 'MISS' && !this.record) return 0;
    const { hash } = this.hasher.load(key);
    if (action === 'MISS') this.misses.add(hash);
    else this.misses.remove(hash);
    if (!this.record) return 0;
    const check = this.checker.load(key).hash;
    // Other nodes are not told, as they forget it at their own next miss.
    if (action === 'MISS' || action === 'REMOVE') this.record.forget(hash, check);
    const savedMs = action === 'HIT' ? this.record.costMsOf(hash, check) : 0;
    this.count('savedMs', savedMs);
    return savedMs;
  }

  noteFlush(): void {
    this.record?.forgetAll(this.clock.nowMs());
    this.unreported.costs.length = 0;
  }

  /** The costs that do not fit wait for the next. */
  takeReport(): CostReport {
    const report = this.unreported;
    this.unreported = { ...noNews(), costs: report.costs.splice(MAX_COSTS_PER_REPORT) };
    return report;
  }

  /** Takes in another node's report. */
  merge({ savedMs, missCostMs, costs }: CostReport): void {
    this.totals.savedMs += savedMs;
    this.totals.missCostMs += missCostMs;
    this.mergeCosts(costs);
  }

  mergeCosts(costs: readonly KnownCost[]): void {
    for (const cost of costs) this.openRecord().merge(cost);
  }

  private noteWrite(key: string, givenMs: number | null | undefined, isKnownMiss = false): void {
    if (givenMs == null) return;
    const costMs = costMsOfGrade(gradeOfCost(givenMs));
    const [hash, check] = this.hashesOf(key);
    this.keep(hash, check, costMs);
    if (!this.misses.remove(hash) && !isKnownMiss) return;
    this.count('missCostMs', costMs);
    this.onMissCosted(key, costMs);
  }

  private keep(hash: number, check: number, costMs: number): void {
    const { costs } = this.unreported;
    const cost = this.openRecord().keep(hash, check, costMs, this.clock.nowMs());
    if (costs.length < MAX_UNREPORTED_COSTS) costs.push(cost);
  }

  private count(total: keyof CostTotals, timeMs: number): void {
    this.unreported[total] += timeMs;
    this.totals[total] += timeMs;
  }

  private hashesOf(key: string): [hash: number, check: number] {
    return [this.hasher.load(key).hash, this.checker.load(key).hash];
  }

  private openRecord(): CostRecord {
    this.record ??= new CostRecord();
    return this.record;
  }
}
