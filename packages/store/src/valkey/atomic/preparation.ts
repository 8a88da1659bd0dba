import { badInput, CacheError, type CheckedCommand } from '@ebbcache/commands';
import { distinctTags } from '@ebbcache/engine';
import { type PreparedLease, prepareLease } from '../commands/refills';
import { charactersOf, needsStamps, stampsFor } from '../commands/writes';
import type { Context } from '../context';
import { inRounds } from '../rounds';
import { recordInvalidation } from '../tags/invalidation-log';
import { entryWords } from '../tags/tag-index';
import { newStamps, stampAt } from '../tags/wrapper';
import type { Words } from '../transport/call';

/** Preparing the rest of the operation may take this long for each tag. */
const DELAY_MS_PER_TAG = 1;

interface Tagged {
  readonly key: string;
  readonly tags?: readonly string[] | null;
}

/** What the commands of an atomic operation need from other slots. Getting it changes no key that a caller can see. */
export class Preparation {
  /** By a write's or a claim's arguments. */
  readonly stamps = new Map<object, string | null>();
  readonly leases = new Map<object, PreparedLease>();
  /** To be sent just before a command. An earlier `invalidate` of the operation removes the entries made ahead of it. */
  readonly lateEntries = new Map<CheckedCommand, Words[]>();
  /** For each tag that has been invalidated so far, the stamps of its late entries by key. */
  private readonly lateStamps = new Map<string, Map<string, string>>();

  async prepare(context: Context, commands: readonly CheckedCommand[]): Promise<this> {
    if (context.deployment.isCluster && commands.some(({ name }) => name === 'invalidate')) {
      throw badInput('On a Cluster, invalidate reaches keys in any slot, so it cannot be in an atomic operation.');
    }
    const tagCount = commands.flatMap(writesOf).reduce((sum, { tags }) => sum + (tags?.length ?? 0), 0);
    for (const command of commands) {
      const { name, args } = command;
      if (name === 'invalidate') {
        await recordInvalidation(context, args.tags);
        for (const tag of args.tags) this.lateStamps.set(tag, new Map());
      } else if (name === 'claim') {
        const lease = await prepareLease(context, args, true);
        this.leases.set(args, { ...lease, stamps: this.renew(command, args, lease.stamps) });
      }
      for (const round of inRounds(writesOf(command), charactersOf)) {
        const all = await Promise.all(round.map((write) => stampsFor(context, write, tagCount * DELAY_MS_PER_TAG)));
        for (const [index, write] of round.entries()) {
          this.stamps.set(write, all[index] && this.renew(command, write, all[index]));
        }
      }
    }
    return this;
  }

  /** The stamps, with a late one for each tag that has been invalidated. */
  private renew(command: CheckedCommand, { key, tags }: Tagged, stamps: string): string {
    const entries = this.lateEntries.get(command) ?? [];
    this.lateEntries.set(command, entries);
    const renewed = distinctTags(tags).map((tag, index) => {
      const byKey = this.lateStamps.get(tag);
      if (byKey && !byKey.has(key)) {
        const stamp = newStamps(1);
        byKey.set(key, stamp);
        entries.push(entryWords(tag, key, stamp));
      }
      return byKey?.get(key) ?? stampAt(stamps, index);
    });
    return renewed.join('');
  }
}

function writesOf({ name, args }: CheckedCommand): Parameters<typeof stampsFor>[1][] {
  const writes = name === 'set' ? [args] : name === 'setMany' ? args.entries : [];
  return writes.flatMap((write) => (write instanceof CacheError || !needsStamps(write) ? [] : [write]));
}
