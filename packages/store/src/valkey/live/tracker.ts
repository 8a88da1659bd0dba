import { TRACKING_CHANNEL } from '../events/channels';
import type { ValkeyHost } from '../host';
import { asNothing, asNumber, type Reply } from '../transport/call';
import { Node } from '../transport/node';

/** The primary's own connection tells of outages. */
const NO_LOG = { warn: asNothing, error: asNothing };

export interface TrackerListener {
  onKeyChanged(key: string): void;
  /** After a flush, or when the tracker is lost. */
  onAllChanged(tracker: Tracker): void;
}

/** CLIENT TRACKING on one primary: a connection that names keys, and one that hears of their next change. */
export class Tracker {
  /** When it was refused or could not connect. */
  failedAtMs: number | undefined;
  isClosed = false;
  private isOpen = false;
  private readonly naming: Node;
  private readonly hearing: Node;
  private readonly opening: Promise<void>;

  constructor(
    readonly primary: Node,
    host: ValkeyHost,
    private readonly listener: TrackerListener,
  ) {
    const quietHost = { ...host, log: NO_LOG };
    this.naming = new Node(primary.endpoint, quietHost, this.checkConnections);
    this.hearing = new Node(primary.endpoint, quietHost, this.checkConnections);
    this.opening = this.open().catch(() => {
      this.failedAtMs = host.runtime.monotonicMs();
      this.close();
    });
  }

  /** True if the key's next change will be told. False also where its slot is on its way to another node. */
  async track(key: string): Promise<boolean> {
    try {
      await this.opening;
      // It is a read, and yet no access, hit or miss.
      await this.naming.ask(['MEMORY', 'USAGE', key], asNothing);
      return !this.isClosed;
    } catch {
      return false;
    }
  }

  ping(): void {
    if (this.isOpen) for (const node of [this.naming, this.hearing]) void node.connection?.ping();
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.naming.close();
    this.hearing.close();
    if (this.isOpen) this.listener.onAllChanged(this);
  }

  private async open(): Promise<void> {
    const { naming, hearing } = this;
    await Promise.all([naming.connect(), hearing.connect()]);
    await naming.ask(
      ['CLIENT', 'TRACKING', 'ON', 'REDIRECT', await hearing.ask(['CLIENT', 'ID'], asNumber)],
      asNothing,
    );
    hearing.connection?.onMessage((_channel, keys) => this.onMessage(keys));
    await hearing.connection?.listen([TRACKING_CHANNEL]);
    this.isOpen = true;
    this.checkConnections();
  }

  private readonly checkConnections = (): void => {
    if (this.isOpen && !(this.naming.connection && this.hearing.connection)) this.close();
  };

  private readonly onMessage = (keys: Reply): void => {
    if (Array.isArray(keys)) for (const key of keys) this.listener.onKeyChanged(String(key));
    else this.listener.onAllChanged(this);
  };
}
