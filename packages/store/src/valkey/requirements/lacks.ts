import { Serial } from '../../serial';
import { asNothing } from '../transport/call';
import type { Connection } from '../transport/connection';
import type { Deployment } from '../transport/deployment';
import { findLacks, type Lack } from './find-lacks';

const RECHECK_AFTER_MS = 30_000;
/** While commands are refused, someone is likely to be mending that. */
const RECHECK_IN_TROUBLE_AFTER_MS = 1000;

/** What the primaries lack, kept up to date, as an ACL can change while it is in use. */
export class Lacks {
  private readonly found = new WeakMap<Connection, { lacks: Lack[]; atMs: number }>();
  private logged = new Set<string>();

  constructor(private readonly deployment: Deployment) {}

  /** Why commands are refused, if some are. */
  get trouble(): string | undefined {
    return this.describe(({ level }) => level !== 'EXTRA').join(' ') || undefined;
  }

  get notices(): string[] {
    return this.describe(({ level }) => level === 'EXTRA');
  }

  /** Asks the primaries that are due. Never rejects. */
  readonly check = new Serial().shared(async () => {
    const { host, shards } = this.deployment;
    const dueAfterMs = this.trouble ? RECHECK_IN_TROUBLE_AFTER_MS : RECHECK_AFTER_MS;
    const atMs = host.runtime.monotonicMs();
    const checks = shards.map(async ({ primary }) => {
      const { connection } = primary;
      if (!connection || atMs - (this.found.get(connection)?.atMs ?? Number.NEGATIVE_INFINITY) < dueAfterMs) return;
      this.found.set(connection, { lacks: await findLacks(primary), atMs });
      const messages = new Set(this.describe(() => true));
      for (const message of messages) if (!this.logged.has(message)) host.log.warn(message);
      this.logged = messages;
    });
    await Promise.all(checks.map((each) => each.catch(asNothing)));
  });

  private describe(isWanted: (lack: Lack) => boolean): string[] {
    const { host, shards } = this.deployment;
    const lacks = shards.flatMap(
      ({ primary: { connection } }) => (connection && this.found.get(connection)?.lacks) ?? [],
    );
    return [...new Set(lacks.filter(isWanted).map(({ text }) => `The backend "${host.name}" ${text}.`))];
  }
}
