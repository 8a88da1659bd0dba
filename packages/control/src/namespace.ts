import { mapAnswer } from '@ebbcache/commands';
import type { KeySurvey } from '@ebbcache/insight';
import { type NamespaceSettings, type Runtime, type Store, type StoreStats, UnreachableStore } from '@ebbcache/store';
import type { NamespaceRow } from './database';
import { EMBEDDED_SCOPE, floorTo, SHARED_SCOPE } from './history/points';
import { RecentHistory } from './history/recent';

/** A survey is used again for this many times as long as it took, so that looking costs a bounded share of the time. */
const SURVEY_REUSE_FACTOR = 5;

/** One running namespace. */
export class Namespace {
  readonly id: string;
  readonly name: string;
  readonly backend: string | null;
  /** Whose spans tell when its history was being recorded. */
  readonly historyScope: string;
  readonly recent = new RecentHistory();
  /** That of the row whose settings it runs on. */
  version: number;
  private isReadingStats = false;
  private lastSurvey: { result: Promise<KeySurvey>; staleAtMs: number } | undefined;

  constructor(
    row: NamespaceRow,
    public settings: NamespaceSettings,
    readonly store: Store,
    private readonly runtime: Runtime,
  ) {
    this.id = row.id;
    this.name = row.name;
    this.backend = row.backend;
    this.version = row.version;
    this.historyScope = row.backend === null ? (row.nodeId ?? EMBEDDED_SCOPE) : SHARED_SCOPE;
  }

  /** False if this node cannot reach its keys. */
  get isHere(): boolean {
    return !(this.store instanceof UnreachableStore);
  }

  async start(): Promise<void> {
    await this.store.start();
    await this.noteStats(floorTo(this.runtime.nowMs(), 1000));
  }

  /** Takes on settings that another node has stored. */
  async adopt(settings: NamespaceSettings, version: number): Promise<void> {
    const note = async (): Promise<void> => this.noteSettings(settings, version, this.runtime.nowMs());
    await (this.isHere ? this.store.configure(settings, note) : note());
  }

  /** `changedAtMs` is undefined if they are the same as before. */
  noteSettings(settings: NamespaceSettings, version: number, changedAtMs: number | undefined): void {
    if (changedAtMs !== undefined) {
      this.recent.noteSettingsChange(changedAtMs, settings.policy !== this.settings.policy);
      mapAnswer(this.noteStats(floorTo(changedAtMs, 1000)), () => this.recent.markLastAsChange());
    }
    this.settings = settings;
    this.version = version;
    this.forgetSurvey();
  }

  /** Adds a reading to the recent history, as the second that starts at `atMs`. Never fails. */
  noteStats(atMs: number): Promise<void> | undefined {
    if (this.isReadingStats) return undefined;
    const note = (stats: StoreStats): void => this.recent.note(stats, atMs);
    try {
      const stats = this.store.stats();
      if (!(stats instanceof Promise)) return void note(stats);
      this.isReadingStats = true;
      return stats
        .then(note, () => this.recent.noteUnavailable())
        .finally(() => {
          this.isReadingStats = false;
        });
    } catch {
      return void this.recent.noteUnavailable();
    }
  }

  /** Callers share one that is running, or is still fresh. */
  survey(): Promise<KeySurvey> {
    const startMs = this.runtime.monotonicMs();
    if (this.lastSurvey && startMs < this.lastSurvey.staleAtMs) return this.lastSurvey.result;
    const survey = { result: this.store.survey(), staleAtMs: Number.POSITIVE_INFINITY };
    this.lastSurvey = survey;
    const keepFor = (factor: number) => (): void => {
      const endMs = this.runtime.monotonicMs();
      survey.staleAtMs = endMs + factor * (endMs - startMs);
    };
    survey.result.then(keepFor(SURVEY_REUSE_FACTOR), keepFor(0));
    return survey.result;
  }

  forgetSurvey(): void {
    this.lastSurvey = undefined;
  }
}
