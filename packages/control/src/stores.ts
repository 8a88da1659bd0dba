import { badInput, CacheError } from '@ebbcache/commands';
import {
  applySettings,
  assertBackendSettings,
  type BackendAddress,
  type BackendProfile,
  BackendReservation,
  DEFAULT_SETTINGS,
  type EmbeddedHost,
  EmbeddedStore,
  type InsightHost,
  inspectBackend,
  type Log,
  type NamespaceSettings,
  type ReadStoredSettings,
  readReserver,
  removeStrayCostFiles,
  type SettingsPatch,
  type Store,
  UnreachableStore,
  type ValkeyHost,
  ValkeyStore,
} from '@ebbcache/store';
import type { NamespaceRow } from './database';
import { EMBEDDED_SCOPE } from './history/points';
import { quote } from './names';

/** The places where this node can keep a namespace's keys. */
export class Stores {
  constructor(
    private readonly host: EmbeddedHost,
    private readonly backends: ReadonlyMap<string, BackendAddress> = new Map(),
    /** Null unless the database is shared with other nodes. */
    readonly nodeId: string | null = null,
  ) {}

  get backendNames(): string[] {
    return [...this.backends.keys()];
  }

  get log(): Log {
    return this.host.log;
  }

  open(row: NamespaceRow, settings: NamespaceSettings, readStored?: ReadStoredSettings): Store {
    const { name, backend, nodeId } = row;
    if (backend === null) {
      if (nodeId === this.nodeId) return new EmbeddedStore(row, settings, this.host);
      const reason = `The namespace "${name}" is embedded in the node ${nodeId}, and this is the node ${this.nodeId}: a second copy here would give different answers. Call that node, or put the namespace on a backend, which every node serves.`;
      return new UnreachableStore(new CacheError('UNSUPPORTED', reason));
    }
    if (this.backends.has(backend)) return new ValkeyStore(row, settings, this.hostOf(backend), readStored);
    const reason = `The namespace "${name}" is on the backend "${backend}", which this node's EBB_BACKENDS does not name.`;
    return new UnreachableStore(new CacheError('BACKEND_UNAVAILABLE', reason));
  }

  /** Each patch overrides those before it. A backend's own settings stand in for the defaults, so attaching evicts nothing. */
  async settingsForNew(backend: string | null, patches: SettingsPatch[]): Promise<NamespaceSettings> {
    const patched = (base: NamespaceSettings): NamespaceSettings => patches.reduce(applySettings, base);
    if (backend === null) return patched(DEFAULT_SETTINGS);
    const profile = await this.inspect(backend);
    const settings = patched(profile.settings);
    assertBackendSettings(settings, profile);
    return settings;
  }

  async inspect(backend: string): Promise<BackendProfile> {
    return inspectBackend(this.hostOf(backend));
  }

  reserve(backend: string, namespaceId: string): BackendReservation {
    return new BackendReservation(this.hostOf(backend), namespaceId);
  }

  /** The id of the namespace that has begun to move to the backend, if any. */
  async reserverOf(backend: string): Promise<string | null> {
    return readReserver(this.hostOf(backend));
  }

  /** A kill just after a move leaves the embedded store's files. */
  async removeFilesLeftBy(row: NamespaceRow): Promise<void> {
    const wasHere = row.backend !== null && row.nodeId === (this.nodeId ?? EMBEDDED_SCOPE);
    if (wasHere) await new EmbeddedStore(row, DEFAULT_SETTINGS, this.host).destroy();
  }

  /** Before any store starts. */
  removeStrayCostFiles(rows: readonly NamespaceRow[]): Promise<void> {
    const owners = rows.filter(({ backend }) => backend !== null);
    return removeStrayCostFiles(this.host.folder, owners, this.log);
  }

  private hostOf(name: string): ValkeyHost & InsightHost {
    const address = this.backends.get(name);
    if (address) return { ...this.host, name, address };
    const known = this.backendNames.map(quote).join(', ') || 'none';
    // What was given is not echoed: it may be a URL with a password in it.
    throw badInput(`backend must be a name from the server's EBB_BACKENDS, which has ${known}.`);
  }
}
