import type { Cancel } from '@ebbcache/commands';
import { type Log, type Runtime, Serial } from '@ebbcache/store';
import type { Database } from '../database';
import type { Namespace } from '../namespace';
import type { Namespaces } from '../namespaces';
import { settleChange } from './changes';
import { floorTo, RECENT_TIER, rollUp, SHARED_SCOPE, STORED_TIERS } from './points';
import { RATES_SPAN_MS } from './recent';
import { isWithin } from './stints';

const SECOND_MS = 1000;
const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;
/** A reading from a backend may come this late, and must be in before its second is stored. */
const BACKEND_LAG_MS = 3000;

/** Reads every namespace's stats each second, and stores them each minute. */
export class Recorder {
  private startMs = 0;
  private storedAtMs = 0;
  private prunedAtMs = 0;
  private cancelTick: Cancel | undefined;
  private readonly writes = new Serial();

  constructor(
    private readonly namespaces: Namespaces,
    private readonly database: Database,
    private readonly runtime: Runtime,
    private readonly log: Log,
  ) {}

  start(): void {
    for (const { recent } of this.namespaces.all()) recent.mayHaveEarlierRun = true;
    this.startMs = floorTo(this.runtime.nowMs(), SECOND_MS);
    this.storedAtMs = this.startMs;
    this.awaitTick();
  }

  /** Stores what is left. */
  async stop(): Promise<void> {
    if (!this.cancelTick) return;
    this.cancelTick();
    const nowMs = this.runtime.nowMs();
    const secondMs = floorTo(nowMs, SECOND_MS);
    await Promise.all(this.namespaces.list().map((namespace) => namespace.noteStats(secondMs)));
    await this.store(nowMs + 1, Number.POSITIVE_INFINITY);
  }

  /** Resolves after the writes that have begun. */
  idle(): Promise<void> {
    return this.writes.run(() => undefined);
  }

  private awaitTick(): void {
    this.cancelTick = this.runtime.after(SECOND_MS - (this.runtime.nowMs() % SECOND_MS), () => this.tick());
  }

  private tick(): void {
    const nowMs = this.runtime.nowMs();
    // To the nearest, as a timer may fire a little early.
    const endMs = floorTo(nowMs + SECOND_MS / 2, SECOND_MS);
    for (const namespace of this.namespaces.all()) namespace.noteStats(endMs - SECOND_MS);
    this.awaitTick();
    const minuteMs = floorTo(endMs - BACKEND_LAG_MS, MINUTE_MS);
    if (minuteMs <= this.storedAtMs || !this.writes.isIdle) return;
    this.storedAtMs = minuteMs;
    // A node that started within this minute has seen only its end, and must not overtake one that has seen it all.
    const isNewcomer = this.namespaces.stores.nodeId !== null && this.startMs > minuteMs - MINUTE_MS;
    if (!isNewcomer) this.store(minuteMs, nowMs - RATES_SPAN_MS);
  }

  /** What fails is tried again a minute later, for as long as its seconds are in memory. */
  private store(toMs: number, settleBeforeMs: number): Promise<void> {
    const write = async (): Promise<void> => {
      const all = this.namespaces.list().filter(({ isHere }) => isHere);
      const stints = all.flatMap((namespace) => namespace.stints.filter((stint) => stint.fromMs < stint.toMs));
      // The shared one last, so that the minute of a move ends with the backend's gauges.
      const scopes = [...new Set(stints.map(({ scope }) => scope))];
      scopes.sort((a, b) => Number(a === SHARED_SCOPE) - Number(b === SHARED_SCOPE));
      for (const scope of scopes) await this.storeScope(scope, all, toMs);
      for (const { recent } of all) {
        if (recent.unsettled && recent.unsettled.atMs < settleBeforeMs) await settleChange(recent, this.database, toMs);
      }
      if (toMs - this.prunedAtMs < HOUR_MS) return;
      await this.database.pruneHistory(toMs);
      this.prunedAtMs = toMs;
    };
    return this.writes.run(write).catch((error: Error) => this.log.warn(`History was not stored. ${error.message}`));
  }

  /** Nodes that share a namespace all see the same counters, and whichever comes first stores each stretch. */
  private async storeScope(scope: string, namespaces: Namespace[], untilMs: number): Promise<void> {
    // A node that stops leaves the second that has begun to the others. One that is alone carries on in it when it restarts.
    const toMs = scope === SHARED_SCOPE ? floorTo(untilMs, SECOND_MS) : untilMs;
    const recordedUntilMs = await this.database.readRecordedUntil(scope);
    const span = {
      fromMs: Math.max(floorTo(recordedUntilMs, SECOND_MS), this.startMs, toMs - RECENT_TIER.keptMs),
      toMs,
    };
    if (span.fromMs >= toMs) return;
    const rows = namespaces.flatMap(({ id, recent, stints }) => {
      const stint = stints.find((stint) => stint.scope === scope);
      const points = stint ? recent.between(span).filter((point) => isWithin(stint, point)) : [];
      return STORED_TIERS.flatMap(({ stepSeconds }) => rollUp(points, stepSeconds)).map((point) => ({
        ...point,
        namespaceId: id,
      }));
    });
    await this.database.appendHistory(scope, recordedUntilMs, span, rows);
  }
}
