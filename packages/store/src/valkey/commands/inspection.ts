import { type Implementations, type KeyInfo, settle } from '@ebbcache/commands';
import type { Context } from '../context';
import { BoundedReader } from '../reads/bounded-reader';
import { decodePosition, END, encodePosition, type Position, START } from '../reads/cursor';
import { describe, describeAll, isPresent } from '../reads/key-info';
import { keysOn } from '../reads/key-scan';
import { type Page, readPage } from '../reads/paging';
import { peekAtMembers, peekAtText } from '../reads/peek';

export const INSPECTION = {
  inspect: (context, { key }, caller) => describe(context, key, caller),

  /** Goes through the primaries in the order of their slots. After a failover, it starts that shard again. */
  *keys(context, { pattern, first, after }, caller) {
    const { deployment, router } = context;
    const from = decodePosition(after);
    const shards = deployment.wholeShards().filter(({ firstSlot }) => firstSlot >= from.slot);
    let place: Position | null = shards.length > 0 ? from : null;
    const keys: KeyInfo[] = [];
    for (const [index, shard] of shards.entries()) {
      if (place === null || keys.length >= first || caller.hasLeft) break;
      const scan = keysOn(router, shard, pattern, caller);
      const { items, next }: Page<string> = yield* readPage(shard.primary, place, first - keys.length, scan);
      caller.reply.reserve(items.reduce((sum, key) => sum + Buffer.byteLength(key), 0));
      keys.push(...(yield* describeAll(context, items, caller)));
      const following = shards.at(index + 1);
      place = next ?? (following ? { ...START, slot: following.firstSlot } : null);
      if (next) break;
    }
    return { keys, cursor: encodePosition(place ?? END), hasMore: place !== null };
  },

  *peek(context, { key, first, after, encoding }, caller) {
    const { router } = context;
    const from = decodePosition(after);
    const reader = new BoundedReader(router, router.toPrimary(key), caller);
    const info = yield* settle(describe(context, key, caller, reader.route, true));
    if (!info) return null;
    const { type } = info;
    const content =
      type === 'STRING' ? peekAtText(reader, key, from, encoding) : peekAtMembers(reader, { key, type }, first, from);
    return { info, ...(yield* content) };
  },

  /** Looking for the key makes the backend remove it if it has expired. */
  async whyMissing(context, { key }, caller) {
    return (await isPresent(context, key, caller)) ? null : context.departureOf(key);
  },

  entries: ({ live }, { keys }, caller) => live.follow(keys, caller),

  keyEvents: ({ readEvents }, args, { prefixes }) => readEvents(args, prefixes),
} satisfies Partial<Implementations<Context>>;
