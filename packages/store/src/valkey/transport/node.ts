import { type Endpoint, nameOf } from '../address';
import { BackendReplyError, howToAllow, unavailable } from '../errors';
import type { ValkeyHost } from '../host';
import { asNothing, type Decode, type Words } from './call';
import { Connection } from './connection';
import { asInfo, Info } from './info';
import { whyWritesAreRefused } from './write-refusal';

const MIN_MAJOR_VERSION = 7;
const INFO: Words = ['INFO', 'default', 'commandstats'];

/** One server of a deployment: its connection, if it has one, and what it last said of itself. */
export class Node {
  /** Only while it takes commands. */
  connection: Connection | undefined;
  connectedAtMs = 0;
  /** Why it has no connection. */
  failure = 'it is not connected yet';
  /** When the layout or a redirection last named it. */
  namedAtMs = 0;
  info = new Info();
  /** Whether it sees every slot of its Cluster served. */
  isClusterUp = true;
  /** Why it refuses every write, as a primary. */
  writeRefusal: string | undefined;
  private latest: Connection | undefined;
  private connecting: Promise<void> | undefined;
  private loggedFailure: string | undefined;
  private isClosed = false;

  constructor(
    public endpoint: Endpoint,
    private readonly host: ValkeyHost,
    /** Called when it gains or loses its connection. */
    private readonly onChange: () => void,
    private readonly isSentinel = false,
  ) {}

  get isClustered(): boolean {
    return this.info.number('cluster_enabled') === 1;
  }

  get isServingPrimary(): boolean {
    return this.connection !== undefined && this.info.text('role') === 'master';
  }

  get isSyncedReplica(): boolean {
    return this.connection !== undefined && this.info.text('master_link_status') === 'up';
  }

  /** Resolves when the attempt is over, whether or not it worked. */
  connect(): Promise<void> {
    if (this.connection || this.isClosed) return Promise.resolve();
    this.connecting ??= this.open().finally(() => {
      this.connecting = undefined;
    });
    return this.connecting;
  }

  ask<T>(words: Words, decode: Decode<T>): Promise<T> {
    return this.connection?.ask(words, decode) ?? Promise.reject(unavailable(this.host.name, this.failure));
  }

  /** Renews `info`. If the node does not answer, the last one stays. */
  async poll(): Promise<void> {
    if (this.connection) await this.readInfo(this.connection).catch(asNothing);
  }

  close(): void {
    this.isClosed = true;
    this.connection = undefined;
    this.failure = 'its connection was given up';
    this.latest?.close(this.failure);
  }

  private async open(): Promise<void> {
    const connection: Connection = new Connection(this.endpoint, this.host, () => {
      if (this.connection !== connection) return;
      this.noteFailure(connection);
      this.onChange();
    });
    this.latest = connection;
    try {
      await connection.open();
      await this.greet(connection);
    } catch (error) {
      connection.close(error instanceof BackendReplyError ? this.explain(error.reply) : 'the connection was closed');
    }
    if (connection.failure !== undefined) return this.noteFailure(connection);
    this.connection = connection;
    this.connectedAtMs = this.host.runtime.monotonicMs();
    if (this.loggedFailure !== undefined) this.host.log.warn(`${this.title} is connected again.`);
    this.loggedFailure = undefined;
    this.onChange();
  }

  /** Not left to iovalkey, which goes on in database 0 when SELECT is refused. */
  private async greet(connection: Connection): Promise<void> {
    const { username, password, database, readFrom } = this.host.address;
    if (username !== null || password !== null) {
      await connection.ask(['AUTH', username ?? 'default', password ?? ''], asNothing).catch((error) => {
        // The reply is not passed on, as it may quote the password.
        if (error instanceof BackendReplyError) connection.close('it refuses the user or the password');
        throw error;
      });
    }
    if (database !== 0) await connection.ask(['SELECT', database], asNothing);
    const server = await connection.ask(['INFO', 'server'], asInfo);
    const version = server.text('redis_version');
    if (!(Number.parseInt(version, 10) >= MIN_MAJOR_VERSION)) {
      return connection.close(`it is version ${version}, and ebbcache needs Valkey, or Redis 7.0 or later`);
    }
    const isSentinel = (server.text('server_mode') || server.text('redis_mode')) === 'sentinel';
    if (isSentinel !== this.isSentinel) {
      return connection.close(isSentinel ? 'it is a Sentinel, so its URL needs ?sentinel=NAME' : 'it is no Sentinel');
    }
    if (isSentinel) return;
    connection.hasNoTouch = await connection.ask(['CLIENT', 'NO-TOUCH', 'OFF'], () => true).catch(() => false);
    await this.readInfo(connection);
    if (this.isClustered && readFrom === 'replicas') await connection.ask(['READONLY'], asNothing);
  }

  private async readInfo(connection: Connection): Promise<void> {
    this.info = await connection.ask(INFO, asInfo);
    connection.queue.window.measure(this.info);
    this.writeRefusal = await whyWritesAreRefused(connection, this.info);
    if (!this.isClustered) return;
    this.isClusterUp = (await connection.ask(['CLUSTER', 'INFO'], asInfo)).text('cluster_state') === 'ok';
  }

  private explain(reply: string): string {
    const answer = `it answers "${reply}"`;
    if (this.isSentinel && reply.startsWith('NOAUTH')) return `${answer}, so the URL needs sentinelPassword`;
    const command = /^NOPERM.* run the '(.+)' command/.exec(reply)?.[1];
    return command ? `${answer}. ${howToAllow([`+${command}`])}` : answer;
  }

  private noteFailure({ failure }: Connection): void {
    this.connection = undefined;
    this.failure = failure ?? this.failure;
    if (this.isClosed || this.failure === this.loggedFailure) return;
    this.loggedFailure = this.failure;
    this.host.log.warn(`${this.title} is unavailable: ${this.failure}.`);
  }

  private get title(): string {
    return `The ${this.isSentinel ? 'Sentinel' : 'node'} ${nameOf(this.endpoint)} of the backend "${this.host.name}"`;
  }
}
