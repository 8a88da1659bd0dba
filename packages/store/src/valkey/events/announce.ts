// What the backend's notifications leave out, said so that every API node hears it.
import { randomUUID } from 'node:crypto';
import type { Context } from '../context';
import { LEASE_PREFIX } from '../own-keys';
import { asNothing, Script } from '../transport/call';
import type { Node } from '../transport/node';
import { channelOf, INVALIDATING_CHANNEL } from './channels';

/** A message counts against `maxmemory` once for each listener. */
const MAX_MESSAGE_CHARACTERS = 8192;

/**
 * Deletes a key so that it is heard of as INVALIDATED, and gives 1, or 0 if it was missing. The mark is a rename to one of
 * the driver's own keys, as its notifications stay on the node, while a Cluster sends 2 kB to each of its nodes for a
 * PUBLISH. That serves only where the slot is moving, or the key cannot be made a hash tag. A rename across slots must not
 * even be tried: Valkey 9.1 then refuses the calls of later scripts too.
 */
export const REMOVE_INVALIDATED = `
local function removeInvalidated(key)
  local hashed = string.match(key, '^[^{]*{([^}]+)}') or string.match(key, '^[^}]+$')
  if hashed then
    local mark = '${LEASE_PREFIX}' .. hashed .. '}'
    local refusal = redis.pcall('RENAME', key, mark).err
    if not refusal then return redis.call('DEL', mark) end
    if string.find(refusal, 'no such key', 1, true) then return 0 end
  end
  redis.pcall('PUBLISH', '${INVALIDATING_CHANNEL}', key)
  return redis.call('UNLINK', key)
end`;

/** ARGV: the channel, and the flush's id. */
const FLUSH = new Script(`#!lua flags=allow-oom
redis.pcall('PUBLISH', ARGV[1], ARGV[2])
return redis.call('FLUSHDB', 'ASYNC')`);

/** Empties the database on each primary, which no notification would tell. */
export async function flushAndAnnounce({ deployment, router, host }: Context): Promise<void> {
  const id = randomUUID();
  const flushes = deployment
    .wholeShards()
    .map(({ firstSlot, primary }) =>
      router.call({ slot: firstSlot, node: primary }, [FLUSH, 0, channelOf('flush', primary, host), id], asNothing),
    );
  await Promise.all(flushes);
}

/** Whoever saw one of these tags evicted gives a gap, as the values that it listed then had no event. It never rejects. */
export async function announceInvalidatedTags({ router, host }: Context, tagKeys: readonly string[]): Promise<void> {
  const byPrimary = new Map<Node, string[]>();
  for (const tagKey of tagKeys) {
    // On the key's own primary, so that the message cannot overtake word of its eviction.
    const { node } = router.toPrimary(tagKey);
    if (node) byPrimary.set(node, [...(byPrimary.get(node) ?? []), tagKey]);
  }
  const announcements = [...byPrimary].map(([primary, keys]) => {
    const message = JSON.stringify(keys);
    // An empty message stands for any tag.
    const sent = message.length > MAX_MESSAGE_CHARACTERS ? '' : message;
    return primary.ask(['PUBLISH', channelOf('unindexed', primary, host), sent], asNothing).catch(asNothing);
  });
  await Promise.all(announcements);
}
