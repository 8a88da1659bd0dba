import { randomUUID } from 'node:crypto';
import { CacheError } from '@ebbcache/commands';
import {
  applySettings,
  type NamespaceSettings,
  type PresetName,
  presetSettings,
  type Runtime,
  SerialByName,
  type SettingsPatch,
  type Store,
} from '@ebbcache/store';
import type { Database, NamespaceRow } from './database';
import { fetched, saved } from './database/saved';
import { forEachOf } from './for-each-of';
import { creationChange, markFlush, recallChanges, settingsChange, settleChange } from './history/changes';
import { Moves } from './move/moves';
import { assertNamespaceName, assertUnused, quote } from './names';
import { Namespace } from './namespace';
import { readStoredSettings, settingsOf } from './stored-settings';
import type { Stores } from './stores';

export const DEFAULT_NAMESPACE = 'default';
export const MAX_NAMESPACES = 1000;

const MAX_CONFIGURE_ATTEMPTS = 25;
const OVERTAKEN = new CacheError('STORAGE_FAILED', 'Other nodes kept changing the namespace meanwhile. Try again.');

export interface LoadProgress {
  namespace: string;
  namespacesLoaded: number;
  namespacesTotal: number;
  /** Of this namespace's file. */
  loadedBytes: number;
  totalBytes: number;
}

export interface CreateOptions {
  preset?: PresetName | null;
  backend?: string | null;
  /** For the list of changes. */
  by?: string;
}

export interface Changer {
  /** For the list of changes. */
  name: string;
  /** Sees the change when it is about to be made, and may refuse it. */
  assertAllowed?(namespace: Namespace, next: NamespaceSettings): void;
}

/** The running namespaces. A change reaches the database first, so what runs is always what a restart would bring back. */
export class Namespaces {
  private readonly running = new Map<string, Namespace>();
  private readonly byId = new Map<string, Namespace>();
  /** Changes to one name run one at a time, so that none builds on settings that another is replacing. */
  private readonly changes = new SerialByName('changes to this namespace');
  private creatingCount = 0;
  readonly moves: Moves;

  constructor(
    private readonly database: Database,
    readonly stores: Stores,
    private readonly runtime: Runtime,
  ) {
    this.moves = new Moves(this, database, runtime, (name, change) => this.queueChange(name, change));
  }

  /** Brings back the stored namespaces with their keys. No file changes until all are read, so it can be cut short. */
  async load(signal?: AbortSignal, onProgress?: (progress: LoadProgress) => void): Promise<void> {
    const rows = await this.database.listNamespaces();
    for (const [index, row] of rows.entries()) {
      const namespace = this.add(this.make(row));
      const place = { namespace: row.name, namespacesLoaded: index, namespacesTotal: rows.length };
      await namespace.store.load({
        signal,
        onProgress: (loadedBytes, totalBytes) => onProgress?.({ ...place, loadedBytes, totalBytes }),
      });
    }
    signal?.throwIfAborted();
    await this.stores.removeStrayCostFiles(rows);
    await forEachOf(this.list(), (namespace) => namespace.start());
    await forEachOf(rows, (row) => this.stores.removeFilesLeftBy(row));
    await recallChanges(this.database, this.runtime.nowMs(), (id) => this.byId.get(id));
    if (!(await this.database.isFirstStart())) return;
    await this.create(DEFAULT_NAMESPACE, {}).catch((error) => {
      if (error.code !== 'NAMESPACE_EXISTS') throw error;
    });
    await this.database.markInitialised();
  }

  get(name: string): Namespace {
    const namespace = this.running.get(name);
    if (namespace) return namespace;
    throw notFound(name);
  }

  find(name: string): Namespace | undefined {
    return this.running.get(name);
  }

  findById(id: string): Namespace | undefined {
    return this.byId.get(id);
  }

  /** False once it is deleted, also if another has taken its name. */
  isRunning(namespace: Namespace): boolean {
    return this.running.get(namespace.name) === namespace;
  }

  assertRunning(namespace: Namespace): void {
    if (!this.isRunning(namespace)) throw notFound(namespace.name);
  }

  /** In no order. */
  all(): Iterable<Namespace> {
    return this.running.values();
  }

  list(): Namespace[] {
    return [...this.all()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** `patch` overrides `preset`, which overrides the defaults. */
  create(name: string, patch: SettingsPatch, { preset, backend = null, by }: CreateOptions = {}): Promise<Namespace> {
    return this.queueChange(name, async () => {
      assertNamespaceName(name);
      this.assertCanCreate(name, backend);
      this.creatingCount++;
      try {
        const settings = await this.stores.settingsForNew(backend, [presetSettings(preset, backend !== null), patch]);
        if (backend !== null) await this.moves.assertNoneBoundFor(backend);
        const nodeId = backend === null ? this.stores.nodeId : null;
        const row = { id: randomUUID(), name, settings: { ...settings }, version: 0, backend, nodeId };
        const nowMs = this.runtime.nowMs();
        const creation = by === undefined ? undefined : creationChange(row.id, settings, by, nowMs);
        await saved(this.database.insertNamespace(row, nowMs, creation)).catch(async (error) => {
          // Another caller or node may have taken the name or the backend meanwhile.
          assertUnused(name, backend, await this.database.listNamespaces().catch(() => []));
          throw error;
        });
        return await this.startAndAdd(row);
      } finally {
        this.creatingCount--;
      }
    });
  }

  async configure(name: string, patch: SettingsPatch, changer: Changer): Promise<Namespace> {
    for (let attempt = 1; ; attempt++) {
      try {
        const namespace = await this.queueChange(name, () => this.applyPatch(this.get(name), patch, changer));
        // Outside the queue: a long eviction must not hold up other changes, such as the one that undoes it.
        await namespace.store.shrink();
        return namespace;
      } catch (error) {
        if (error !== OVERTAKEN || attempt === MAX_CONFIGURE_ATTEMPTS) throw error;
      }
    }
  }

  async flush(name: string, by: string): Promise<void> {
    const namespace = this.get(name);
    await namespace.traffic.flush();
    namespace.forgetSurvey();
    markFlush(namespace, this.database, by, this.runtime.nowMs());
  }

  delete(name: string): Promise<void> {
    return this.queueChange(name, async () => {
      const namespace = this.get(name);
      await saved(this.database.deleteNamespace(namespace.id));
      await this.drop(namespace);
    });
  }

  /** Takes on what other nodes have created, changed and deleted. */
  async sync(): Promise<void> {
    const rows = new Map((await this.database.listNamespaces()).map((row) => [row.name, row]));
    const names = [...new Set([...rows.keys(), ...this.running.keys()])].filter((name) => {
      const [row, namespace] = [rows.get(name), this.find(name)];
      return row?.id !== namespace?.id || row?.version !== namespace?.version;
    });
    await forEachOf(names, (name) => this.queueChange(name, async () => undefined));
  }

  /** Closes every namespace, and then throws if any could not save its keys. */
  async close(): Promise<void> {
    await this.moves.abandonAll();
    await this.changes.idle();
    const all = this.list();
    this.running.clear();
    this.byId.clear();
    await forEachOf(all, ({ store }) => store.close());
  }

  /** Where the database is shared, a change starts from what is stored. */
  private queueChange<T>(name: string, change: () => Promise<T>): Promise<T> {
    return this.changes.run(name, async () => {
      // PostgreSQL refuses text with a NUL, which no name has.
      const mayBeStored = this.stores.nodeId !== null && !name.includes('\0');
      if (mayBeStored) await this.follow(name, await fetched(this.database.findNamespace(name)));
      return change();
    });
  }

  private async follow(name: string, row: NamespaceRow | null): Promise<void> {
    const namespace = this.find(name);
    if (namespace && namespace.id !== row?.id) await this.drop(namespace);
    if (!row) return;
    if (namespace?.id !== row.id) await this.startAndAdd(row);
    else if (namespace.backend !== row.backend) await this.followMove(namespace, row);
    else if (namespace.version !== row.version) await namespace.adopt(settingsOf(row), row.version);
  }

  /** On a node that did not hold it, and so has no keys to let go of. */
  private async followMove(namespace: Namespace, row: NamespaceRow): Promise<void> {
    const [old, store] = [namespace.store, this.openStore(row)];
    await store.start();
    namespace.moveTo(row, store);
    namespace.noteSettings(settingsOf(row), row.version, this.runtime.nowMs());
    await old.close();
  }

  private async applyPatch(namespace: Namespace, patch: SettingsPatch, changer: Changer): Promise<Namespace> {
    const { id, store, recent, version } = namespace;
    const settings = applySettings(namespace.settings, patch);
    changer.assertAllowed?.(namespace, settings);
    await store.configure(settings, async () => {
      const change = settingsChange(namespace, settings, changer.name, this.runtime.nowMs());
      if (!(await saved(this.database.updateNamespaceSettings(id, version, settings, change)))) throw OVERTAKEN;
      namespace.noteSettings(settings, version + 1, change?.atMs);
      if (!change) return;
      settleChange(recent, this.database, change.atMs).catch(() => undefined);
      recent.unsettled = change;
    });
    return namespace;
  }

  private assertCanCreate(name: string, backend: string | null): void {
    assertUnused(name, backend, [...this.all()]);
    if (this.running.size + this.creatingCount >= MAX_NAMESPACES) {
      throw new CacheError('TOO_LARGE', `A server holds at most ${MAX_NAMESPACES} namespaces.`);
    }
  }

  private async startAndAdd(row: NamespaceRow): Promise<Namespace> {
    const namespace = this.make(row);
    await namespace.start();
    return this.add(namespace);
  }

  private add(namespace: Namespace): Namespace {
    this.running.set(namespace.name, namespace);
    this.byId.set(namespace.id, namespace);
    return namespace;
  }

  private async drop({ id, name, store, move }: Namespace): Promise<void> {
    this.running.delete(name);
    this.byId.delete(id);
    move?.stop(notFound(name));
    await Promise.all([store.destroy(), move?.ended.catch(() => undefined)]);
  }

  private make(row: NamespaceRow): Namespace {
    return new Namespace(row, settingsOf(row), this.openStore(row), this.runtime);
  }

  private openStore(row: NamespaceRow): Store {
    const readStored = this.stores.nodeId === null ? undefined : () => readStoredSettings(this.database, row);
    return this.stores.open(row, settingsOf(row), readStored);
  }
}

function notFound(name: string): CacheError {
  return new CacheError('NAMESPACE_NOT_FOUND', `There is no namespace ${quote(name)}.`);
}
