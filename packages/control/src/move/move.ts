import { CacheError, type Sliced } from '@ebbcache/commands';
import {
  type BackendProfile,
  type BackendReservation,
  type EmbeddedStore,
  type NamespaceSettings,
  type SettingsPatch,
  type Store,
  untilReady,
  type ValkeyStore,
} from '@ebbcache/store';
import type { Namespace } from '../namespace';
import { readStoredSettings } from '../stored-settings';
import type { MoveHost, Turn } from './move-host';
import { Pump, pause } from './pump';
import { recordMove } from './record';
import { settingsAfterMove, settingsDuringMove } from './settings';

const ASK_DATABASE_EVERY_MS = 250;
const NO_COMMIT = async (): Promise<void> => undefined;

export interface MoveRequest {
  readonly backend: string;
  readonly patch: SettingsPatch;
  /** For the list of changes. */
  readonly by: string;
  /** Runs work in slices, within the share of time of whoever asked. */
  pace<T>(work: Sliced<T>): Promise<T>;
}

/**
 * Takes one embedded namespace to a backend. The embedded store goes on serving, and saving, while a mirror of it is built
 * there. Then writes are held until the mirror has them all, and one change of the database's row decides where the
 * namespace lives. So at every instant it is whole in the place that the row names.
 */
export class Move {
  state: 'COPYING' | 'SWITCHING' | 'FAILED' = 'COPYING';
  error: string | null = null;
  progress: Pick<Pump, 'totalKeys' | 'copiedKeys' | 'sentBytes'> = { totalKeys: 0, copiedKeys: 0, sentBytes: 0 };
  /** Resolves when the backend serves the namespace, or rejects once all is cleaned up. */
  readonly ended: Promise<void>;
  private stopReason: CacheError | undefined;
  private isAbandoned = false;
  /** What the target is to run on, until the row holds that. */
  private unrecordedSettings: NamespaceSettings | undefined;

  constructor(
    private readonly namespace: Namespace,
    readonly request: MoveRequest,
    private readonly host: MoveHost,
  ) {
    this.ended = this.run().catch((error) => {
      this.state = 'FAILED';
      const failure = this.explained(error);
      this.error = failure instanceof CacheError ? failure.message : 'The move failed unexpectedly.';
      host.stores.log.warn(this.error);
      throw failure;
    });
    this.ended.catch(() => undefined);
  }

  /** It has no effect once the row is being changed. */
  stop(reason: CacheError): void {
    this.stopReason ??= reason;
  }

  /** For a node that stops. It no longer waits to learn what became of a commit. */
  abandon(): void {
    this.isAbandoned = true;
    this.stop(new CacheError('BACKEND_UNAVAILABLE', 'The server stopped during the move.'));
  }

  private async run(): Promise<void> {
    const { namespace, host } = this;
    const { backend, patch } = this.request;
    const profile = await host.stores.inspect(backend);
    const during = settingsDuringMove(settingsAfterMove(namespace.settings, patch, profile), profile);
    const reservation = host.stores.reserve(backend, namespace.id);
    try {
      await reservation.take();
      const target = this.openTarget(during);
      await this.moveTo(target, reservation, profile).catch(async (error) => {
        await this.cleanUp(target, reservation, profile);
        throw error?.code === 'OUT_OF_MEMORY' ? reservation.tooSmall(this.settingsOn(profile).maxmemory) : error;
      });
      await reservation.unmark().catch(() => undefined);
    } finally {
      reservation.close();
    }
  }

  private openTarget(settings: NamespaceSettings): ValkeyStore {
    const { stores, database } = this.host;
    const row = { ...this.namespace.row, backend: this.request.backend };
    const readStored = async () => this.unrecordedSettings ?? readStoredSettings(database, row);
    this.unrecordedSettings = settings;
    // This node has inspected the backend, and so can reach it.
    return stores.open(row, settings, stores.nodeId === null ? undefined : readStored) as ValkeyStore;
  }

  private async moveTo(target: ValkeyStore, reservation: BackendReservation, profile: BackendProfile): Promise<void> {
    const { namespace, host, request } = this;
    const check = async (): Promise<void> => {
      await reservation.assertIntact(this.settingsOn(profile).maxmemory);
      this.assertWanted();
    };
    await target.start();
    await untilReady(() => target.status(), host.runtime);
    this.assertWanted();
    // Moves.start has made sure of it.
    const source = namespace.store as EmbeddedStore;
    const pump = new Pump(source.startStream(), target, {
      traffic: namespace.traffic,
      runtime: host.runtime,
      pace: (work) => {
        this.assertWanted();
        return request.pace(work);
      },
      check,
      afterFlush: () => reservation.mark(),
    });
    this.progress = pump;
    let turn: Turn | undefined;
    try {
      while (!(await pump.round()));
      // A colleague's change may take long, and the mirror must keep up meanwhile.
      turn = host.takeTurn(namespace.name);
      while (!turn.hasCome()) await pump.round();
      this.state = 'SWITCHING';
      await pump.drain();
      await this.switchTo(target, this.settingsOn(profile));
    } finally {
      pump.close();
      turn?.end();
    }
    // The source's files hold the only saved costs until then.
    await target.saveCosts();
    await source.destroy().catch((error: Error) => host.stores.log.warn(error.message));
  }

  private async switchTo(target: Store, settings: NamespaceSettings): Promise<void> {
    const { namespace, request, host } = this;
    const keepsAsking = async (): Promise<boolean> => {
      await pause(host.runtime, ASK_DATABASE_EVERY_MS);
      return !this.isAbandoned;
    };
    let takeOn = (_store: Store): void => undefined;
    await target.configure(settings, async () => {
      takeOn = await recordMove(namespace, settings, request, host, keepsAsking);
      this.unrecordedSettings = undefined;
    });
    takeOn(target);
  }

  /** Never rejects. What a backend that is down keeps is deleted by the next attempt. */
  private async cleanUp(target: Store, reservation: BackendReservation, profile: BackendProfile): Promise<void> {
    const isInDoubt = this.namespace.traffic.refusal !== undefined;
    if (!isInDoubt && !(await this.host.isBackendUsed(this.request.backend))) {
      await reservation.giveUp().catch(() => undefined);
      this.unrecordedSettings = profile.settings;
      await target.configure(profile.settings, NO_COMMIT).catch(() => undefined);
    }
    await (isInDoubt ? target.close() : target.destroy());
  }

  /** From the settings as they are now, as a colleague may have changed them. */
  private settingsOn(profile: BackendProfile): NamespaceSettings {
    return settingsAfterMove(this.namespace.settings, this.request.patch, profile);
  }

  private assertWanted(): void {
    if (this.stopReason) throw this.stopReason;
    this.host.assertBackendFree(this.request.backend);
  }

  private explained(error: unknown): unknown {
    const { name, traffic } = this.namespace;
    if (!(error instanceof CacheError) || error.code === 'NAMESPACE_NOT_FOUND' || traffic.refusal) return error;
    return new CacheError(error.code, `"${name}" was not moved, and keeps its keys. ${error.message}`, error.details);
  }
}
