import { type Answer, type ArgsOf, CacheError, type Implementations, settle, type Text } from '@ebbcache/commands';
import { distinctTags } from '@ebbcache/engine';
import { type Context, writeSpanMs } from '../context';
import { digestOf, leaseKeyOf, leaseMember } from '../own-keys';
import { inRounds } from '../rounds';
import { CHECKED, withCheckedStamps } from '../tags/checked-values';
import { areUnchangedSince } from '../tags/invalidation-log';
import { CHARACTERS_PER_TAG } from '../tags/stamp-checks';
import { enterKey } from '../tags/tag-index';
import { wrap } from '../tags/wrapper';
import { type Argument, asBoolean, Script } from '../transport/call';
import { digestsOfLease, isTaggedLease, release } from './refills';

type SetArgs = ArgsOf<'set'>;
type WriteOutcome = boolean | CacheError;

/** How long a value may take to follow its stamps: a pause, and its bytes over a slow link. */
const ARRIVAL_MS = 3000;
const ARRIVAL_MS_PER_BYTE = 0.01;

/**
 * KEYS: the key and its lease. ARGV: value, NX or XX, unit and amount of the expiry, keepTtl, whether to compare, and
 * the lease, each of which may be empty, and the value to compare with.
 */
const SET = new Script(`#!lua${CHECKED}
local key, value, when, keepsTtl, compares, lease = KEYS[1], ARGV[1], ARGV[2], ARGV[5] ~= '', ARGV[6] ~= '', ARGV[7]
local isThere
if lease ~= '' and redis.call('SMOVE', KEYS[2], KEYS[2], lease) == 0 then return 0 end
if when ~= '' or keepsTtl or compares or lease ~= '' then
  local header
  header, isThere = readHeader(key)
  -- A lease is for a missing key or a wrapped one. Another client has written anything else.
  if lease ~= '' and isThere and not header then return 0 end
  if when ~= '' or keepsTtl or compares then assertChecked(header) end
  if compares and unwrap(redis.call('GET', key)) ~= ARGV[8] then return 0 end
  if when == (isThere and 'NX' or 'XX') then return 0 end
end
if keepsTtl and isThere then redis.call('SET', key, value, 'KEEPTTL')
elseif ARGV[3] == '' then redis.call('SET', key, value)
else redis.call('SET', key, value, ARGV[3], ARGV[4]) end
redis.call('DEL', KEYS[2])
return 1`);

export const WRITES = {
  set,

  *setMany(context, { entries }) {
    const outcomes: Answer<WriteOutcome>[] = [];
    const latestByKey = new Map<string, Promise<WriteOutcome>>();
    for (const round of inRounds(entries, charactersOf)) {
      const writes = round.map((entry) => {
        if (entry instanceof CacheError) return entry;
        const write = () => set(context, entry).catch(asOutcome);
        if (context.atomic) return write();
        // A redirection could reorder two writes of one key, so the second waits. It shares the first one's outage, as
        // it could otherwise be overtaken by a write that is still on its way.
        const outcome =
          latestByKey.get(entry.key)?.then((earlier) => (isOutage(earlier) ? earlier : write())) ?? write();
        latestByKey.set(entry.key, outcome);
        return outcome;
      });
      outcomes.push(...writes);
      yield context.atomic ? undefined : Promise.all(writes);
    }
    return yield* settle(Promise.all(outcomes));
  },
} satisfies Partial<Implementations<Context>>;

export function charactersOf(entry: SetArgs | CacheError): number {
  if (entry instanceof CacheError) return 0;
  const { key, value, tags } = entry;
  return (tags ?? []).reduce(
    (sum, tag) => sum + CHARACTERS_PER_TAG + tag.length + key.length,
    key.length + value.length,
  );
}

export const needsStamps = ({ tags, lease }: SetArgs): boolean => Boolean(tags?.length) || isTaggedLease(lease);

/** The stamps of a write. Null for a refill that an invalidation has overtaken, whose lease is then ended. */
export async function stampsFor(context: Context, args: SetArgs, delayMs = 0): Promise<string | null> {
  const { key, lease } = args;
  const tags = distinctTags(args.tags);
  const [stamps, leaseDigests] = await Promise.all([
    enterKey(context, key, tags, delayMs + ARRIVAL_MS + args.value.length * ARRIVAL_MS_PER_BYTE),
    isTaggedLease(lease) ? digestsOfLease(context, key) : [],
  ]);
  if (lease == null) return stamps;
  const digests = [...leaseDigests, ...tags.map(digestOf)];
  if (digests.length === 0 || (await areUnchangedSince(context, lease, digests))) return stamps;
  await release(context, key, lease);
  return null;
}

async function set(context: Context, args: SetArgs): Promise<boolean> {
  const { key } = args;
  const expiry = expiryWords(context, args);
  let stamps: string | null | undefined = '';
  if (needsStamps(args)) stamps = context.atomic ? context.atomic.stamps.get(args) : await stampsFor(context, args);
  if (stamps == null) return false;
  const words: Argument[] = [
    storedFormOf(context, args, stamps),
    args.when ?? '',
    ...expiry,
    args.keepTtl ? 'keep' : '',
    args.ifValue == null ? '' : 'compare',
    args.lease == null ? '' : leaseMember(args.lease),
    args.ifValue ?? '',
  ];
  const isStored = await withCheckedStamps(context, [key], (vouched) =>
    context.router.onPrimary(key, [SET, 2, key, leaseKeyOf(key), vouched, ...words], asBoolean),
  );
  if (isStored) context.claims.wake(key);
  return isStored;
}

function storedFormOf({ host, tags }: Context, args: SetArgs, stamps: string): Text {
  const refreshAtMs = args.refreshAfter == null ? null : Math.floor(host.runtime.nowMs() + args.refreshAfter * 1000);
  if (refreshAtMs !== null) tags.sweeper.noteUse();
  return wrap(args.value, distinctTags(args.tags), stamps, refreshAtMs);
}

function expiryWords(context: Context, args: SetArgs): [unit: string, amount: Argument] {
  const spanMs = writeSpanMs(context, args);
  // SET refuses a deadline below 1, and any in the past has the same effect.
  if (args.expiresAt != null) return ['PXAT', Math.max(1, args.expiresAt)];
  return spanMs === 0 || args.persist ? ['', ''] : ['PX', spanMs];
}

function asOutcome(error: unknown): CacheError {
  if (error instanceof CacheError) return error;
  throw error;
}

function isOutage(outcome: WriteOutcome): boolean {
  return outcome instanceof CacheError && outcome.code === 'BACKEND_UNAVAILABLE';
}
