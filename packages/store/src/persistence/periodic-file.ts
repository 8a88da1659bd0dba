import { Serial } from '../serial';
import { type SavedNamespace, storageFailed } from './persistence';
import { removeDurably } from './record-file';

const INTERVAL_MS = 60_000;
/** So that saving takes at most 5% of the time. */
const PAUSE_PER_SAVE = 19;

/** A file that is written anew now and then, if `version` has moved since. One write runs at a time. */
export class PeriodicFile {
  private readonly writes = new Serial();
  private readonly abandoned = new AbortController();
  private savedVersion = 0;
  private savesBegun = 0;
  /** Which of those saves wrote the file. */
  private lastFinishedSave = 0;
  private dueAtMs: number;

  constructor(
    private readonly host: Pick<SavedNamespace, 'runtime' | 'log'>,
    private readonly path: string,
    private readonly write: (signal: AbortSignal) => Promise<void>,
    private readonly version: () => number,
  ) {
    this.dueAtMs = host.runtime.monotonicMs() + INTERVAL_MS;
  }

  /** Resolves once the file holds all that happened before the call. */
  readonly save = this.writes.shared(async () => {
    const { host, path } = this;
    const version = this.version();
    const thisSave = ++this.savesBegun;
    const startMs = host.runtime.monotonicMs();
    try {
      await this.write(this.abandoned.signal);
      this.savedVersion = version;
      this.lastFinishedSave = thisSave;
    } catch (error) {
      throw storageFailed(`Cannot write ${path}`, error);
    } finally {
      const endMs = host.runtime.monotonicMs();
      this.dueAtMs = Math.max(startMs + INTERVAL_MS, endMs + (endMs - startMs) * PAUSE_PER_SAVE);
    }
  });

  /** Resolves once no file from before the call is left or under way. One that was begun since then stays. */
  remove(): Promise<void> {
    const { savesBegun } = this;
    return this.writes.run(async () => {
      if (this.lastFinishedSave > savesBegun) return;
      await removeDurably(this.path).catch((error) => {
        throw storageFailed(`Cannot remove ${this.path}`, error);
      });
    });
  }

  /** For a file that is safe to lose, so it never rejects. */
  async saveIfStale(): Promise<void> {
    if (this.isStale) await this.save().catch((error: Error) => this.host.log.warn(error.message));
  }

  tick(): void {
    if (!this.isStale || !this.writes.isIdle || this.host.runtime.monotonicMs() < this.dueAtMs) return;
    this.save().catch((error: Error) => this.abandoned.signal.aborted || this.host.log.error(error.message));
  }

  abandon(): Promise<void> {
    this.abandoned.abort(new Error('the namespace is closing, or its persistence has changed'));
    return this.writes.run(() => undefined);
  }

  private get isStale(): boolean {
    return !this.abandoned.signal.aborted && this.version() !== this.savedVersion;
  }
}
