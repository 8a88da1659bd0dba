import { isDeepStrictEqual } from 'node:util';
import { badInput } from '@ebbcache/commands';
import type { Runtime } from '@ebbcache/store';
import type { Database } from '../database';
import { fetched } from '../database/saved';
import { assertBackendFree } from '../names';
import type { Namespace } from '../namespace';
import type { Namespaces } from '../namespaces';
import { Move, type MoveRequest } from './move';
import type { MoveHost, Turn } from './move-host';

type QueueChange = <T>(name: string, change: () => Promise<T>) => Promise<T>;

/** Starts and stops this node's moves: at most one of each namespace, and one to each backend. */
export class Moves {
  private readonly underWay = new Map<Namespace, Move>();
  private readonly host: MoveHost;
  private isAbandoned = false;

  constructor(
    private readonly namespaces: Namespaces,
    database: Database,
    runtime: Runtime,
    private readonly queueChange: QueueChange,
  ) {
    this.host = {
      database,
      runtime,
      stores: namespaces.stores,
      takeTurn: (name) => this.takeTurn(name),
      assertBackendFree: (backend) => assertBackendFree(backend, [...namespaces.all()]),
      isBackendUsed: async (backend) =>
        (await database.listNamespaces().catch(() => namespaces.list())).some((other) => other.backend === backend),
    };
  }

  /** Resolves when the backend serves the namespace. Asking again for what is under way, or done, is no error. */
  async run(name: string, request: MoveRequest): Promise<Namespace> {
    const [namespace, move] = await this.queueChange(name, async () => {
      const found = this.namespaces.get(name);
      return [found, await this.start(found, request)] as const;
    });
    await move?.ended;
    return namespace;
  }

  /** False if there was none, or if it could no longer be stopped. */
  async cancel(name: string): Promise<boolean> {
    const namespace = this.namespaces.get(name);
    assertIsHere(namespace);
    const move = this.underWay.get(namespace);
    move?.stop(badInput('The move was cancelled.'));
    await move?.ended.catch(() => undefined);
    return move?.state === 'FAILED';
  }

  async abandonAll(): Promise<void> {
    this.isAbandoned = true;
    const moves = [...this.underWay.values()];
    for (const move of moves) move.abandon();
    await Promise.allSettled(moves.map(({ ended }) => ended));
  }

  /** Another namespace must not be given the keys that a move has copied, also if that was on another node or killed. */
  async assertNoneBoundFor(backend: string): Promise<void> {
    const id = await this.namespaces.stores.reserverOf(backend);
    const reserver = this.boundFor(backend) ?? (id === null ? undefined : this.namespaces.findById(id));
    if (reserver?.backend !== null) return;
    throw badInput(
      `The namespace "${reserver.name}" has begun to move to the backend "${backend}". If that was cut short, run it again, or empty the backend with FLUSHDB.`,
    );
  }

  private async start(namespace: Namespace, request: MoveRequest): Promise<Move | undefined> {
    const { name, backend } = namespace;
    if (backend === request.backend) return undefined;
    if (backend !== null) throw badInput(`Only an embedded namespace moves, and "${name}" is on "${backend}".`);
    assertIsHere(namespace);
    assertBackendFree(request.backend, await fetched(this.host.database.listNamespaces()));
    const begun = this.underWay.get(namespace);
    if (begun?.request.backend === request.backend && isSamePatch(begun.request, request)) return begun;
    const rival = begun ? namespace : this.boundFor(request.backend);
    if (rival) {
      const to = this.underWay.get(rival)?.request.backend;
      throw badInput(`The namespace "${rival.name}" is moving to "${to}" already. Wait for that, or cancel it.`);
    }
    const move = new Move(namespace, request, this.host);
    this.underWay.set(namespace, move);
    namespace.move = move;
    if (this.isAbandoned) move.abandon();
    const forget = (): void => {
      this.underWay.delete(namespace);
      if (move.state !== 'FAILED') namespace.move = undefined;
    };
    move.ended.then(forget, forget);
    return move;
  }

  private boundFor(backend: string): Namespace | undefined {
    return [...this.underWay].find(([, move]) => move.request.backend === backend)?.[0];
  }

  private takeTurn(name: string): Turn {
    let hasCome = (): boolean => false;
    let end = (): void => undefined;
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    this.queueChange(name, () => {
      hasCome = () => true;
      return ended;
    }).catch((error) => {
      hasCome = () => {
        throw error;
      };
    });
    return { hasCome: () => hasCome(), end };
  }
}

/** The store of another node's namespace refuses with the name of that node. */
function assertIsHere({ isHere, backend, store }: Namespace): void {
  if (!isHere && backend === null) store.stats();
}

const isSamePatch = (a: MoveRequest, b: MoveRequest): boolean => isDeepStrictEqual({ ...a.patch }, { ...b.patch });
