import { randomUUID } from 'node:crypto';
import {
  applySettings,
  badInput,
  CacheError,
  DEFAULT_SETTINGS,
  type NamespaceSettings,
  type SettingsPatch,
  type Store,
} from '@ebbcache/store';
import type { Database } from './database';

export const DEFAULT_NAMESPACE = 'default';
export const MAX_NAMESPACES = 1000;

const NAME = /^[a-z0-9][a-z0-9._-]{0,63}$/;

export interface Namespace {
  readonly id: string;
  readonly name: string;
  readonly store: Store;
  settings: NamespaceSettings;
}

export type OpenStore = (settings: NamespaceSettings) => Store;

/** The running namespaces. A change reaches the database first, so what runs is always what a restart would bring back. */
export class Namespaces {
  private readonly running = new Map<string, Namespace>();
  private lastChange: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly database: Database,
    private readonly openStore: OpenStore,
  ) {}

  static async open(database: Database, openStore: OpenStore): Promise<Namespaces> {
    const namespaces = new Namespaces(database, openStore);
    for (const { id, name, settings } of await database.listNamespaces()) {
      // A setting that is newer than the row takes its default.
      namespaces.start(id, name, applySettings(DEFAULT_SETTINGS, settings));
    }
    if (await database.isFirstStart()) {
      if (!namespaces.running.has(DEFAULT_NAMESPACE)) await namespaces.create(DEFAULT_NAMESPACE, {});
      await database.markInitialised();
    }
    return namespaces;
  }

  get(name: string): Namespace {
    const namespace = this.running.get(name);
    if (namespace) return namespace;
    throw notFound(name);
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

  create(name: string, patch: SettingsPatch): Promise<Namespace> {
    return this.inTurn(async () => {
      if (!NAME.test(name)) {
        throw badInput(
          `${quote(name)} cannot name a namespace: use 1 to 64 of a-z 0-9 . _ - and start with a letter or a digit.`,
        );
      }
      if (this.running.has(name))
        throw new CacheError('NAMESPACE_EXISTS', `The namespace ${quote(name)} exists already.`);
      if (this.running.size >= MAX_NAMESPACES) {
        throw new CacheError('TOO_LARGE', `A server holds at most ${MAX_NAMESPACES} namespaces.`);
      }
      const id = randomUUID();
      const settings = applySettings(DEFAULT_SETTINGS, patch);
      await saved(this.database.insertNamespace({ id, name, settings: { ...settings } }));
      return this.start(id, name, settings);
    });
  }

  async configure(name: string, patch: SettingsPatch): Promise<Namespace> {
    const { namespace, withinLimit } = await this.inTurn(async () => {
      const namespace = this.get(name);
      const settings = applySettings(namespace.settings, patch);
      await saved(this.database.updateNamespaceSettings(namespace.id, { ...settings }));
      namespace.settings = settings;
      return { namespace, withinLimit: namespace.store.configure(settings) };
    });
    // Outside the turn: a long eviction must not hold up other changes, such as the one that undoes it.
    await withinLimit;
    return namespace;
  }

  delete(name: string): Promise<void> {
    return this.inTurn(async () => {
      const { id, store } = this.get(name);
      await saved(this.database.deleteNamespace(id));
      this.running.delete(name);
      await store.close();
    });
  }

  close(): Promise<void> {
    return this.inTurn(async () => {
      await Promise.all(this.list().map(({ store }) => store.close()));
      this.running.clear();
    });
  }

  private start(id: string, name: string, settings: NamespaceSettings): Namespace {
    const namespace = { id, name, settings, store: this.openStore(settings) };
    this.running.set(name, namespace);
    return namespace;
  }

  /** Changes run one at a time, so that none builds on settings that another is replacing. */
  private inTurn<T>(change: () => Promise<T>): Promise<T> {
    const result = this.lastChange.then(change);
    this.lastChange = result.catch(() => undefined);
    return result;
  }
}

function quote(name: string): string {
  return JSON.stringify(name.length > 80 ? `${name.slice(0, 80)}…` : name);
}

function notFound(name: string): CacheError {
  return new CacheError('NAMESPACE_NOT_FOUND', `There is no namespace ${quote(name)}.`);
}

function saved(write: Promise<void>): Promise<void> {
  return write.catch((error: Error) => {
    throw new CacheError('STORAGE_FAILED', `The change could not be saved, so it was not made. ${error.message}`);
  });
}
