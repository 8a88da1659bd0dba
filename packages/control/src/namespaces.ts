import { randomUUID } from 'node:crypto';
import {
  applySettings,
  badInput,
  CacheError,
  DEFAULT_SETTINGS,
  type NamespaceSettings,
  PRESETS,
  type PresetName,
  Serial,
  type SettingsPatch,
  type Store,
  type StoreIdentity,
} from '@ebbcache/store';
import type { Database } from './database';
import { saved } from './database/saved';

export const DEFAULT_NAMESPACE = 'default';
export const MAX_NAMESPACES = 1000;

const STORES_AT_ONCE = 8;
const NAME = /^[a-z0-9][a-z0-9._-]{0,63}$/;

export interface Namespace {
  readonly id: string;
  readonly name: string;
  readonly store: Store;
  settings: NamespaceSettings;
}

export type OpenStore = (identity: StoreIdentity, settings: NamespaceSettings) => Store;

export interface LoadProgress {
  namespace: string;
  namespacesLoaded: number;
  namespacesTotal: number;
  /** Of this namespace's file. */
  loadedBytes: number;
  totalBytes: number;
}

/** The running namespaces. A change reaches the database first, so what runs is always what a restart would bring back. */
export class Namespaces {
  private readonly running = new Map<string, Namespace>();
  private readonly byId = new Map<string, Namespace>();
  /** By name, while there are changes to it. */
  private readonly turns = new Map<string, Serial>();
  private creatingCount = 0;

  constructor(
    private readonly database: Database,
    private readonly openStore: OpenStore,
  ) {}

  /** Brings back the stored namespaces with their keys. No file changes until all are read, so it can be cut short. */
  async load(signal?: AbortSignal, onProgress?: (progress: LoadProgress) => void): Promise<void> {
    const rows = await this.database.listNamespaces();
    for (const [index, { id, name, settings }] of rows.entries()) {
      // A setting that is newer than the row takes its default.
      const namespace = this.make(id, name, applySettings(DEFAULT_SETTINGS, settings));
      this.add(namespace);
      const place = { namespace: name, namespacesLoaded: index, namespacesTotal: rows.length };
      await namespace.store.load({
        signal,
        onProgress: (loadedBytes, totalBytes) => onProgress?.({ ...place, loadedBytes, totalBytes }),
      });
    }
    signal?.throwIfAborted();
    await forEachStore(this.list(), (store) => store.start());
    if (await this.database.isFirstStart()) {
      if (!this.running.has(DEFAULT_NAMESPACE)) await this.create(DEFAULT_NAMESPACE, {});
      await this.database.markInitialised();
    }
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

  list(): Namespace[] {
    return [...this.running.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** `patch` overrides `preset`, which overrides the defaults. */
  create(name: string, patch: SettingsPatch, preset?: PresetName | null): Promise<Namespace> {
    return this.inTurn(name, async () => {
      this.assertCanCreate(name);
      const settings = applySettings({ ...DEFAULT_SETTINGS, ...(preset && PRESETS[preset].settings) }, patch);
      const id = randomUUID();
      this.creatingCount++;
      try {
        await saved(this.database.insertNamespace({ id, name, settings: { ...settings } }));
        const namespace = this.make(id, name, settings);
        await namespace.store.start();
        this.add(namespace);
        return namespace;
      } finally {
        this.creatingCount--;
      }
    });
  }

  /** `assertAllowed` sees the change when its turn comes, and may refuse it. */
  async configure(
    name: string,
    patch: SettingsPatch,
    assertAllowed?: (namespace: Namespace, next: NamespaceSettings) => void,
  ): Promise<Namespace> {
    const namespace = await this.inTurn(name, async () => {
      const namespace = this.get(name);
      const settings = applySettings(namespace.settings, patch);
      assertAllowed?.(namespace, settings);
      await namespace.store.configure(settings, async () => {
        await saved(this.database.updateNamespaceSettings(namespace.id, { ...settings }));
        namespace.settings = settings;
      });
      return namespace;
    });
    // Outside the turn: a long eviction must not hold up other changes, such as the one that undoes it.
    await namespace.store.shrink();
    return namespace;
  }

  delete(name: string): Promise<void> {
    return this.inTurn(name, async () => {
      const { id, store } = this.get(name);
      await saved(this.database.deleteNamespace(id));
      this.running.delete(name);
      this.byId.delete(id);
      await store.destroy();
    });
  }

  /** Closes every namespace, and then throws if any could not save its keys. */
  async close(): Promise<void> {
    await Promise.all([...this.turns.values()].map((turns) => turns.run(() => undefined)));
    const all = this.list();
    this.running.clear();
    this.byId.clear();
    await forEachStore(all, (store) => store.close());
  }

  private assertCanCreate(name: string): void {
    if (!NAME.test(name)) {
      throw badInput(
        `${quote(name)} cannot name a namespace: use 1 to 64 of a-z 0-9 . _ - and start with a letter or a digit.`,
      );
    }
    if (this.running.has(name))
      throw new CacheError('NAMESPACE_EXISTS', `The namespace ${quote(name)} exists already.`);
    if (this.running.size + this.creatingCount >= MAX_NAMESPACES) {
      throw new CacheError('TOO_LARGE', `A server holds at most ${MAX_NAMESPACES} namespaces.`);
    }
  }

  private add(namespace: Namespace): void {
    this.running.set(namespace.name, namespace);
    this.byId.set(namespace.id, namespace);
  }

  private make(id: string, name: string, settings: NamespaceSettings): Namespace {
    return { id, name, settings, store: this.openStore({ id, name }, settings) };
  }

  /** Changes to one name run one at a time, so that none builds on settings that another is replacing. */
  private inTurn<T>(name: string, change: () => Promise<T>): Promise<T> {
    const turns = this.turns.get(name) ?? new Serial();
    this.turns.set(name, turns);
    return turns.run(change).finally(() => {
      if (turns.isIdle) this.turns.delete(name);
    });
  }
}

/** A few at a time, as each may hold a file and a buffer. One that fails does not keep the others from their turn. */
async function forEachStore(namespaces: Namespace[], task: (store: Store) => Promise<void>): Promise<void> {
  const waiting = namespaces.values();
  const failures: Error[] = [];
  const work = async (): Promise<void> => {
    for (const { store } of waiting) await task(store).catch((error) => failures.push(error));
  };
  await Promise.all(Array.from({ length: STORES_AT_ONCE }, work));
  if (failures.length > 0) throw new Error(failures.map(({ message }) => message).join('; '));
}

function quote(name: string): string {
  return JSON.stringify(name.length > 80 ? `${name.slice(0, 80)}…` : name);
}

function notFound(name: string): CacheError {
  return new CacheError('NAMESPACE_NOT_FOUND', `There is no namespace ${quote(name)}.`);
}
