import { badInput, CacheError, type CheckedCommand } from '@ebbcache/commands';
import { type PreparedLease, prepareLease } from '../commands/refills';
import { charactersOf, stampsFor } from '../commands/writes';
import type { Context } from '../context';
import { inRounds } from '../rounds';
import { recordInvalidation } from '../tags/invalidation-log';

/** Preparing the rest of the operation may take this long for each tag. */
const DELAY_MS_PER_TAG = 1;

/** What the commands of an atomic operation need from other slots, by their arguments. */
export interface Preparation {
  readonly stamps: Map<object, string | null>;
  readonly leases: Map<object, PreparedLease>;
}

/** Makes the calls that come before the operation's one script. They change no key that a caller can see. */
export async function prepare(context: Context, commands: readonly CheckedCommand[]): Promise<Preparation> {
  if (context.deployment.isCluster && commands.some(({ name }) => name === 'invalidate')) {
    throw badInput('On a Cluster, invalidate reaches keys in any slot, so it cannot be in an atomic operation.');
  }
  const preparation: Preparation = { stamps: new Map(), leases: new Map() };
  const tagCount = commands.flatMap(taggedWritesOf).reduce((sum, { tags }) => sum + (tags?.length ?? 0), 0);
  for (const command of commands) {
    if (command.name === 'invalidate') await recordInvalidation(context, command.args.tags);
    if (command.name === 'claim') preparation.leases.set(command.args, await prepareLease(context, command.args));
    for (const round of inRounds(taggedWritesOf(command), charactersOf)) {
      const stamps = await Promise.all(round.map((write) => stampsFor(context, write, tagCount * DELAY_MS_PER_TAG)));
      for (const [index, write] of round.entries()) preparation.stamps.set(write, stamps[index]);
    }
  }
  return preparation;
}

function taggedWritesOf({ name, args }: CheckedCommand): Parameters<typeof stampsFor>[1][] {
  const writes = name === 'set' ? [args] : name === 'setMany' ? args.entries : [];
  return writes.flatMap((write) => (write instanceof CacheError || !write.tags?.length ? [] : [write]));
}
