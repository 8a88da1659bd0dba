import { isUtf8 } from 'node:buffer';
import { MAX_KEY_BYTES } from '@ebbcache/commands';
import { Serial } from '../../serial';
import { unavailable } from '../errors';
import type { ValkeyHost } from '../host';
import { asNothing, asNumber, type Reply } from '../transport/call';
import type { Connection } from '../transport/connection';
import { Node } from '../transport/node';
import { channelOf, INVALIDATING_CHANNEL, TOPICS, type Topic, TRACKING_CHANNEL } from './channels';
import { EvictionStorm } from './eviction-storm';
import { type KeySink, NotificationDecoder } from './notification-decoder';
import { DEPARTURE_EVENTS, eventChannelPrefix, isPermitted, turnOnNotifications, WRITE_EVENTS } from './notifications';

const MAX_UNPINGED_MS = 30_000;
/** The primary's own connection tells of outages. */
const NO_LOG = { warn: asNothing, error: asNothing };

/** By keyspace notifications, which give causes; by CLIENT TRACKING, which does not; or not at all. */
export type Hearing = 'NOTIFICATIONS' | 'TRACKING' | 'NOTHING';

export interface ListenerOwner {
  /** Whether writes are wanted. After a change, call `follow`. */
  isRecording(): boolean;
  /** Under TRACKING. */
  onChanged(key: string): void;
  onMessage(topic: Exclude<Topic, 'gap'>, message: Buffer): void;
}

const keyOf = (bytes: Reply): string | undefined =>
  Buffer.isBuffer(bytes) && bytes.length <= MAX_KEY_BYTES && isUtf8(bytes) ? bytes.toString() : undefined;

/** One connection that hears what happens on one primary. It is never reopened, and its start and end are gaps. */
export class PrimaryListener {
  /** Undefined until it is open. */
  hearing: Hearing | undefined;
  isClosed = false;
  private readonly node: Node;
  /** When the primary's connection is replaced, its address may lead to another server. */
  private readonly primaryConnection: Connection | undefined;
  private readonly storm: EvictionStorm;
  private readonly steps = new Serial();
  private readonly handlers = new Map<string, (message: Reply) => void>();
  private hearsWrites = false;
  private canReadFlags = false;
  private isFlushAnnounced = false;
  private pingedAtMs = 0;

  constructor(
    readonly primary: Node,
    private readonly host: ValkeyHost,
    private readonly sink: KeySink,
    private readonly owner: ListenerOwner,
  ) {
    this.primaryConnection = primary.connection;
    this.storm = new EvictionStorm(host.runtime);
    this.node = new Node(primary.endpoint, { ...host, log: NO_LOG }, () => {
      if (!this.node.connection) this.close();
    });
    void this.steps.run(() => this.orClose(() => this.open()));
  }

  /** Whether it must give way to a new one. Tracking cannot be changed on a connection that has subscribed. */
  get isOutdated(): boolean {
    if (this.storm.isRaging) return false;
    if (this.isClosed || this.primary.connection !== this.primaryConnection) return true;
    return this.hearing === 'TRACKING' && this.hearsWrites !== this.owner.isRecording();
  }

  /** Resolves when it is open, and hears writes or not as its owner wants. Like the two below, it never rejects. */
  readonly follow = this.steps.shared(() =>
    this.orClose(async () => {
      const isRecording = this.owner.isRecording();
      if (this.hearing !== 'NOTIFICATIONS' || this.hearsWrites === isRecording) return;
      const channels = this.channelsOf(WRITE_EVENTS);
      await (isRecording ? this.connection.listen(channels) : this.connection.stopListening(channels));
      this.hearsWrites = isRecording;
    }),
  );

  /** Resolves when all that the primary did before the call has been heard. */
  readonly catchUp = this.steps.shared(() => this.orClose(() => this.ping()));

  /** Finds a silent connection, and notifications that someone has turned off. */
  readonly check = new Serial().shared(() =>
    this.orClose(async () => {
      await this.catchUp();
      if (this.hearing !== 'NOTIFICATIONS' || !this.canReadFlags || this.isClosed) return;
      if ((await turnOnNotifications(this.primary, this.host)) !== 'WAS_ON') this.close();
    }),
  );

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.node.close();
    this.sink.onGap();
  }

  private get connection(): Connection {
    if (!this.node.connection) throw unavailable(this.host.name, this.node.failure);
    return this.node.connection;
  }

  private async orClose(step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch {
      this.close();
    }
  }

  /**
   * A command that arrives beside a long reply makes a full primary evict. So while one is on its way, the ping waits
   * behind it on the primary's own connection, whose answer also leaves after all earlier notifications.
   */
  private async ping(): Promise<void> {
    const nowMs = this.host.runtime.monotonicMs();
    if (this.primaryConnection?.queue.hasRoom || nowMs - this.pingedAtMs > MAX_UNPINGED_MS) {
      this.pingedAtMs = nowMs;
      await this.connection.ping();
    } else await this.primary.ask(['PING'], asNothing).catch(asNothing);
  }

  private async open(): Promise<void> {
    await this.node.connect();
    const { connection } = this;
    const ownChannels = this.addHandlers();
    connection.onMessage((channel, message) => {
      if (!this.isClosed) this.handlers.get(channel)?.(message);
    });
    const hasNotifications = await this.getsNotifications();
    const broadcasts = !hasNotifications && this.owner.isRecording();
    // With no key named, tracking tells only of flushes, which notifications do not.
    const tracks =
      (await isPermitted(this.track(broadcasts))) && (await isPermitted(connection.listen([TRACKING_CHANNEL])));
    const hearsNodes = await isPermitted(connection.listen(ownChannels));
    if (hasNotifications && (tracks || hearsNodes)) {
      await connection.listen(this.channelsOf(DEPARTURE_EVENTS));
      this.hearing = 'NOTIFICATIONS';
    } else this.hearing = tracks ? 'TRACKING' : 'NOTHING';
    this.hearsWrites = broadcasts;
    this.pingedAtMs = this.host.runtime.monotonicMs();
    this.sink.onGap();
  }

  /** The backend's configuration is left alone unless this user may hear what it would send. */
  private async getsNotifications(): Promise<boolean> {
    const { notifications } = this.host.address;
    const channels = this.channelsOf([...DEPARTURE_EVENTS, ...WRITE_EVENTS]);
    if (notifications === 'off' || !(await isPermitted(this.connection.listen(channels)))) return false;
    await this.connection.stopListening(channels);
    const state = await turnOnNotifications(this.primary, this.host);
    this.canReadFlags = state !== 'UNKNOWN';
    return this.canReadFlags ? state !== 'OFF' : notifications === 'on';
  }

  private async track(broadcasts: boolean): Promise<void> {
    const id = await this.node.ask(['CLIENT', 'ID'], asNumber);
    await this.node.ask(['CLIENT', 'TRACKING', 'ON', 'REDIRECT', id, ...(broadcasts ? ['BCAST'] : [])], asNothing);
  }

  /** Gives the channels on which API nodes speak. */
  private addHandlers(): string[] {
    const { handlers, primary, host } = this;
    const decoder = new NotificationDecoder(this.sink, primary.isClustered);
    handlers.set(INVALIDATING_CHANNEL, (key) => decoder.onInvalidating(keyOf(key)));
    for (const topic of TOPICS)
      handlers.set(channelOf(topic, primary, host), (bytes) => this.onTopic(topic, bytes as Buffer));
    const ownChannels = [...handlers.keys()];
    handlers.set(TRACKING_CHANNEL, (keys) => this.onTracked(keys));
    for (const event of [...DEPARTURE_EVENTS, ...WRITE_EVENTS]) {
      handlers.set(eventChannelPrefix(host) + event, (key) => {
        if (event === 'evicted' && this.storm.noteEviction()) this.close();
        else decoder.onNotification(event, keyOf(key));
      });
    }
    return ownChannels;
  }

  private onTopic(topic: Topic, message: Buffer): void {
    this.isFlushAnnounced ||= topic === 'flush';
    if (topic === 'gap') this.sink.onGap();
    else this.owner.onMessage(topic, message);
  }

  private onTracked(keys: Reply): void {
    if (Array.isArray(keys)) {
      for (const key of keys.map(keyOf)) if (key !== undefined) this.owner.onChanged(key);
    } else if (keys === null) {
      // Another client's flush may have been of another database.
      if (!this.isFlushAnnounced) this.sink.onGap();
      this.isFlushAnnounced = false;
    }
  }

  private channelsOf(events: readonly string[]): string[] {
    return events.map((event) => eventChannelPrefix(this.host) + event);
  }
}
