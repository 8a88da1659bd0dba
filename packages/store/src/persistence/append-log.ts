import { CacheError } from '@ebbcache/commands';
import { Serial } from '../serial';
import { draftPathOf, writeImage } from './image';
import { type LoadedFile, type LoadOptions, loadFile } from './load-file';
import { PeriodicFile } from './periodic-file';
import { type Persistence, type SavedNamespace, storageFailed } from './persistence';
import { RecordFile, renameOver, syncFolderOf } from './record-file';

/** A smaller log is not worth rewriting, however much it has grown. */
const MIN_REWRITE_BYTES = 1024 * 1024;
const REWRITE_RETRY_MS = 5000;
/** Under a second, or a tick that came late would make the next one, at hz 1 a whole second on, seem too early. */
const SYNC_INTERVAL_MS = 900;

const DISK_FULL = new CacheError(
  'STORAGE_FAILED',
  'The disk is full, so writes are refused, but for those that delete keys. To free space, flush or delete a namespace, or change its persistence to NONE.',
);

/** Logs the effect of each write before it is answered: an image of the keys, and then one frame a command. */
export class AppendLog implements Persistence {
  readonly paths: readonly [log: string, recency: string];
  private loaded: LoadedFile | undefined;
  private file: RecordFile | undefined;
  private rewrittenBytes = 0;
  /** Reads are not logged, so what they did to the keys' recency goes into a file beside the log. */
  private readonly recency: PeriodicFile;

  /** The last write failed. Its records are kept, and writing them again mends it. */
  private writeFailure: CacheError | undefined;
  /** What the disk holds is unknown, as after a failed sync. Only a rewrite mends that. */
  private fileFailure: CacheError | undefined;

  private readonly syncs = new Serial();
  private readonly rewrites = new Serial();
  private readonly abandoned = new AbortController();
  private nextSyncAtMs = 0;
  private nextRewriteAtMs = 0;

  constructor(private readonly namespace: SavedNamespace) {
    this.paths = [`${namespace.pathStem}.aof`, `${namespace.pathStem}.recency`];
    const { counters } = namespace.keyspace.activity;
    const writeRecency = (signal: AbortSignal): Promise<void> =>
      writeImage(namespace, this.paths[1], { content: 'recency', signal });
    this.recency = new PeriodicFile(namespace, this.paths[1], writeRecency, () => counters.hits);
  }

  async load(options: LoadOptions): Promise<void> {
    const { records, log } = this.namespace;
    this.loaded = await loadFile(this.paths[0], records, options);
    if (!this.loaded) return;
    await loadFile(this.paths[1], records, { signal: options.signal }).catch((error: Error) => {
      options.signal?.throwIfAborted();
      log.warn(`Ignored ${this.paths[1]}, which only says which keys are hot: ${error.message}.`);
    });
  }

  async resume(): Promise<void> {
    const { loaded, namespace } = this;
    if (!loaded) return this.begin().catch((error) => this.distrustFile(error));
    if (loaded.tornBytes > 0) {
      namespace.log.warn(`Dropped a torn last record of ${loaded.tornBytes} bytes from ${this.paths[0]}.`);
    }
    this.file = await RecordFile.reopen(this.paths[0], namespace, loaded);
    this.file.observe(this.file.records);
    this.rewrittenBytes = loaded.sealedBytes;
  }

  async begin(): Promise<void> {
    // One that is left over counts in another run's time.
    await this.recency.remove();
    await this.save();
  }

  assertWritable(isRemoval: boolean): void {
    if (this.writeFailure) this.writeRecords();
    const failure = this.fileFailure ?? this.writeFailure;
    if (failure) throw failure;
    const { reserve } = this.namespace;
    if (isRemoval || !reserve.isInUse) return;
    reserve.refill();
    if (reserve.isInUse) throw DISK_FULL;
  }

  commit(): Promise<void> | undefined {
    this.writeRecords();
    if (this.writeFailure) throw this.writeFailure;
    return this.namespace.fsync() === 'ALWAYS' && this.file?.isSynced === false ? this.sync() : undefined;
  }

  catchUp(): void {
    // While the disk fails, reads do not wait for it: writes and ticks try again.
    if (!this.writeFailure) this.writeRecords();
  }

  tick(): void {
    this.writeRecords();
    this.recency.tick();
    const nowMs = this.namespace.runtime.monotonicMs();
    if (this.namespace.fsync() !== 'NO' && this.file?.isSynced === false && nowMs >= this.nextSyncAtMs) {
      this.nextSyncAtMs = nowMs + SYNC_INTERVAL_MS;
      // A failure is logged where it is noted.
      this.sync().catch(() => undefined);
    }
    const hasDoubled = (this.file?.sizeBytes ?? 0) >= Math.max(MIN_REWRITE_BYTES, this.rewrittenBytes * 2);
    if ((hasDoubled || this.fileFailure) && this.rewrites.isIdle && nowMs >= this.nextRewriteAtMs)
      void this.saveOrLog();
  }

  /** A rewrite gives the log's space back, and needs none in the old log. */
  async flushed(): Promise<void> {
    const isLogged = await this.commitAndSync().then(
      () => true,
      () => false,
    );
    if (!isLogged) await this.save();
    else if ((this.file?.sizeBytes ?? 0) >= MIN_REWRITE_BYTES) await this.saveOrLog();
  }

  /** Rewrites the log. Meanwhile effects go to the old log and the new one alike. */
  readonly save = this.rewrites.shared(async () => {
    const { signal } = this.abandoned;
    const install = (draft: RecordFile): Promise<void> => this.syncs.run(() => this.switchTo(draft));
    const rewrite = (): Promise<void> =>
      writeImage(this.namespace, this.paths[0], { content: 'keys', signal, install });
    try {
      await this.namespace.reserve.lendTo(rewrite, this.namespace.keyspace.usedBytes);
    } catch (error) {
      this.nextRewriteAtMs = this.namespace.runtime.monotonicMs() + REWRITE_RETRY_MS;
      throw storageFailed(`Cannot write ${this.paths[0]} anew`, error);
    }
    if (this.fileFailure) throw this.fileFailure;
  });

  async stop(): Promise<void> {
    await (this.fileFailure ? this.save() : this.commitAndSync());
    await this.recency.saveIfStale();
  }

  async abandon(): Promise<void> {
    this.abandoned.abort(new Error('the namespace is closing, or its persistence has changed'));
    await Promise.all([this.recency.abandon(), this.rewrites.run(() => undefined)]);
    await this.syncs.run(() => {
      const { file } = this;
      this.file = undefined;
      return file?.close();
    });
  }

  private async commitAndSync(): Promise<void> {
    await this.commit();
    await this.sync();
  }

  private async saveOrLog(): Promise<void> {
    await this.save().catch((error: Error) => this.abandoned.signal.aborted || this.namespace.log.error(error.message));
  }

  private writeRecords(): void {
    const { file } = this;
    try {
      if (file?.records.recordBytes)
        this.namespace.reserve.lendToLog(() => file.writeRecords(), file.records.recordBytes);
      if (this.writeFailure) this.namespace.log.warn(`${this.paths[0]} takes writes again.`);
      this.writeFailure = undefined;
    } catch (error) {
      if (this.writeFailure) return;
      this.writeFailure = storageFailed(`Cannot write the log ${this.paths[0]}, so writes are refused`, error);
      this.namespace.log.error(this.writeFailure.message);
    }
  }

  /** Writers in flight share one. */
  private readonly sync = this.syncs.shared(async () => {
    await this.file?.sync().catch((error) => this.distrustFile(error));
    if (this.fileFailure) throw this.fileFailure;
  });

  /** Runs in the queue of syncs, so no write is confirmed as durable until the new log is. */
  private async switchTo(draft: RecordFile): Promise<void> {
    draft.writeRecords();
    await draft.sync();
    // Nothing may come between these steps, or a write could be answered that the file of this name lacks.
    draft.writeRecords();
    const old = this.file;
    renameOver(draftPathOf(this.paths[0]), this.paths[0], old);
    this.file = draft;
    this.rewrittenBytes = draft.sizeBytes;
    this.fileFailure = undefined;
    await Promise.all([old?.close(), draft.sync(), syncFolderOf(this.paths[0])]).catch((error) =>
      this.distrustFile(error),
    );
  }

  private distrustFile(cause: unknown): void {
    this.fileFailure = storageFailed(`Cannot sync the log ${this.paths[0]}, so writes are refused`, cause);
    this.namespace.log.error(this.fileFailure.message);
  }
}
