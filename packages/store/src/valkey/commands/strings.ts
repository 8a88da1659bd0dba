import {
  type Answer,
  type ArgsOf,
  CacheError,
  type Caller,
  type Implementations,
  settle,
  type Text,
} from '@ebbcache/commands';
import { type Context, writeSpanMs } from '../context';
import { increment } from '../counters';
import { assertSupported } from '../errors';
import { expiryCommand } from '../expiry-command';
import { leaseKeyOf, leaseMember } from '../lease-keys';
import { BOUNDED_READ, LENGTH_OVER } from '../lua';
import { BoundedReader, type Offer } from '../reads/bounded-reader';
import { TAKING, take } from '../reads/taking';
import { inRounds, keysInRounds } from '../rounds';
import { type Argument, asBoolean, asList, Script } from '../transport/call';

type WriteOutcome = boolean | CacheError;

/** For the values of a `getMany` that its first guess did not hold. */
const MORE_VALUES: Offer = { bytes: 256 * 1024, isGuess: false, isHeavy: true };

/** Gives the values of as many of the keys as fit, from the first. */
const GET_MANY = new Script(`${BOUNDED_READ}${LENGTH_OVER}
local values, room = {}, allowance
for index, key in ipairs(KEYS) do
  local needed = lengthOver(key, room)
  if needed then return (index == 1 or ARGV.atomic) and needed or values end
  values[index] = redis.call('MGET', key)[1]
  room = room - #(values[index] or '')
end
return values`);

const ENTRY = new Script(`${BOUNDED_READ}${LENGTH_OVER}
local needed = lengthOver(KEYS[1], allowance)
if needed then return needed end
local value = redis.call('GET', KEYS[1])
return {value, value and redis.call('PEXPIRETIME', KEYS[1])}`);

/**
 * KEYS: the key and its lease. ARGV: value, NX or XX, unit and amount of the expiry, keepTtl, whether to compare, and
 * the lease, each of which may be empty, and the value to compare with.
 */
const SET = new Script(`#!lua
local key, value, when = KEYS[1], ARGV[1], ARGV[2]
local function store(condition, ...)
  if condition == '' then return redis.call('SET', key, value, ...) end
  return redis.call('SET', key, value, condition, ...)
end
if ARGV[7] ~= '' then
  if when == 'XX' or ARGV[6] ~= '' or redis.call('SMOVE', KEYS[2], KEYS[2], ARGV[7]) == 0 then return 0 end
  -- The key was missing at the claim. If it is there now, another client has written it.
  when = 'NX'
end
if ARGV[6] ~= '' and redis.call('GET', key) ~= ARGV[8] then return 0 end
local stored = ARGV[5] ~= '' and when ~= 'NX' and store('XX', 'KEEPTTL')
if not stored then
  if ARGV[3] == '' then stored = store(when) else stored = store(when, ARGV[3], ARGV[4]) end
end
if not stored then return 0 end
redis.call('DEL', KEYS[2])
return 1`);

/** KEYS: the key and, to end it, its lease. ARGV: a command for the key or '', and its argument or ''. */
const GET_AND_CHANGE = new Script(`${TAKING}${LENGTH_OVER}
local needed = lengthOver(KEYS[1], allowance)
if needed then return needed end
local value = redis.call('GET', KEYS[1])
local refusal = value and refusalOf(value)
if refusal and (type(refusal) == 'number' or #refusal > 0) then uncount(true) end
if refusal then return refusal end
if value and ARGV[1] ~= '' then redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2, ARGV[2] == '' and 1 or 2)) end
if KEYS[2] then redis.call('DEL', KEYS[2]) end
return value`);

export const STRINGS = {
  get: (context, { key }, caller) => context.gets.get(context, key, caller),

  *getMany(context, { keys }, caller) {
    const found = new Map<string, Text | null>();
    const values: (Text | null)[] = [];
    for (const round of context.isAtomic ? [keys] : keysInRounds(keys)) {
      if (caller.hasLeft) return keys.map(() => null);
      const fresh = new Set(round.filter((key) => !found.has(key)));
      const groups = context.router.groupBySlot(fresh);
      yield Promise.all(groups.map((group) => readGroup(context, group, found, caller)));
      for (const key of round) {
        const value = found.get(key) ?? null;
        // A key that comes again is fetched once, and takes its room each time.
        if (!fresh.delete(key) && value !== null) caller.reply.reserve(Buffer.byteLength(value));
        values.push(value);
      }
    }
    return values;
  },

  entry({ router, valueSizes }, { key }, caller) {
    const reader = new BoundedReader(router, router.toReader(key), caller);
    return reader.read([ENTRY, 1, key], valueSizes.offerFor(1), (reply) => {
      const [value, deadlineMs] = asList(reply);
      const expiresAtMs = typeof deadlineMs === 'number' && deadlineMs >= 0 ? deadlineMs : null;
      return { key, value: valueSizes.asValue(value), expiresAtMs };
    });
  },

  set,

  *setMany(context, { entries }) {
    const outcomes: Answer<WriteOutcome>[] = [];
    const latestByKey = new Map<string, Promise<WriteOutcome>>();
    const charactersOf = (entry: (typeof entries)[number]): number =>
      entry instanceof CacheError ? 0 : entry.key.length + entry.value.length;
    for (const round of inRounds(entries, charactersOf)) {
      const writes = round.map((entry) => {
        if (entry instanceof CacheError) return entry;
        const write = () => set(context, entry).catch(asOutcome);
        if (context.isAtomic) return write();
        // A redirection could reorder two writes of one key, so the second waits. It shares the first one's outage, as
        // it could otherwise be overtaken by a write that is still on its way.
        const outcome =
          latestByKey.get(entry.key)?.then((earlier) => (isOutage(earlier) ? earlier : write())) ?? write();
        latestByKey.set(entry.key, outcome);
        return outcome;
      });
      outcomes.push(...writes);
      yield context.isAtomic ? undefined : Promise.all(writes);
    }
    return yield* settle(Promise.all(outcomes));
  },

  incr: increment,
  incrby: increment,

  getex(context, args, caller) {
    const hasExpiry = (args.ttl ?? args.ttlMs ?? args.expiresAt) != null;
    const change = hasExpiry ? expiryCommand(context, args) : [args.persist ? 'PERSIST' : '', ''];
    return take(context, args, [GET_AND_CHANGE, 1, args.key, ...change], caller);
  },

  async getdel(context, args, caller) {
    const { key } = args;
    const value = await take(context, args, [GET_AND_CHANGE, 2, key, leaseKeyOf(key), 'UNLINK', ''], caller);
    context.claims.wake(key);
    return value;
  },
} satisfies Partial<Implementations<Context>>;

/** Reads keys of one slot into `found`. */
async function readGroup(
  { router, valueSizes }: Context,
  keys: readonly string[],
  found: Map<string, Text | null>,
  caller: Caller,
): Promise<void> {
  const reader = new BoundedReader(router, router.toReader(keys[0]), caller);
  for (let left = keys, offer = valueSizes.offerFor(keys.length); left.length > 0; offer = MORE_VALUES) {
    const replies = await reader.read([GET_MANY, left.length, ...left], offer, asList);
    for (const [index, reply] of replies.entries()) found.set(left[index], valueSizes.asValue(reply));
    left = left.slice(replies.length);
  }
}

async function set(context: Context, args: ArgsOf<'set'>): Promise<boolean> {
  const { key, value } = args;
  const expiry = expiryWords(context, args);
  assertSupported(args);
  const conditions = [
    args.keepTtl ? 'keep' : '',
    args.ifValue == null ? '' : 'compare',
    args.lease == null ? '' : leaseMember(args.lease),
    args.ifValue ?? '',
  ];
  const isStored = await context.router.onPrimary(
    key,
    [SET, 2, key, leaseKeyOf(key), value, args.when ?? '', ...expiry, ...conditions],
    asBoolean,
  );
  if (isStored) context.claims.wake(key);
  return isStored;
}

function expiryWords(context: Context, args: ArgsOf<'set'>): [unit: string, amount: Argument] {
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
