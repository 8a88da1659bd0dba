import type pg from 'pg';

/** Longer than PostgreSQL takes to notice that a node which was just killed has gone. */
const LOCK_WAIT = '3s';
const LOCK_NOT_AVAILABLE = '55P03';
const CHECK_EVERY_MS = 1000;
/** By default, the lock of a machine that lost its power would last for over two hours. These end it in 25 s. */
const SESSION_SETTINGS = `SET lock_timeout = '${LOCK_WAIT}';
  SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3`;

class NodeRunsAlready extends Error {}

/** Two copies of one data directory would each take its embedded namespaces for their own, so a node locks its id. */
export class NodeLock {
  private session: pg.Client | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isContested = false;
  private isReleased = false;

  constructor(
    private readonly connect: () => Promise<pg.Client>,
    private readonly nodeId: string,
    private readonly warn: (message: string) => void,
  ) {}

  /** The lock ends with its connection, so from now on it is taken again after each outage. */
  async hold(): Promise<void> {
    await this.take();
    this.scheduleCheck();
  }

  async release(): Promise<void> {
    this.isReleased = true;
    clearTimeout(this.timer);
    await this.session?.end();
  }

  private async take(): Promise<void> {
    const session = await this.connect();
    if (this.isReleased) return session.end();
    this.session = session;
    try {
      await session.query(SESSION_SETTINGS);
      await session.query('SELECT pg_advisory_lock(hashtextextended($1, 0))', [this.nodeId]);
    } catch (error) {
      this.drop();
      if ((error as pg.DatabaseError).code !== LOCK_NOT_AVAILABLE) throw error;
      throw new NodeRunsAlready(
        `the node ${this.nodeId} is running already. Each node needs a data directory of its own, not a copy`,
      );
    }
  }

  private drop(): void {
    void this.session?.end();
    this.session = undefined;
  }

  private scheduleCheck(): void {
    if (this.isReleased) return;
    this.timer = setTimeout(() => this.check().then(() => this.scheduleCheck()), CHECK_EVERY_MS);
  }

  private async check(): Promise<void> {
    await this.session?.query('SELECT 1').catch(() => this.drop());
    if (this.session || this.isReleased) return;
    try {
      await this.take();
      if (this.isContested) this.warn(`This is the only process that runs as the node ${this.nodeId} again.`);
      this.isContested = false;
    } catch (error) {
      if (!(error instanceof NodeRunsAlready) || this.isContested) return;
      this.isContested = true;
      this.warn(
        `Another connection holds the id of this node, ${this.nodeId}. If a copy of its data directory has been started, stop it: the two give different answers for embedded namespaces.`,
      );
    }
  }
}
