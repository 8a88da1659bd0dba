// A script cannot check stamps, which may be on another node. So a read is checked after it, and a command that acts on
// a value is refused until its stamps have been vouched for.
import { type Answer, CacheError, type Caller, INTERNAL_CALLER, mapAnswer, type Text } from '@ebbcache/commands';
import type { Context } from '../context';
import { BackendReplyError } from '../errors';
import { BoundedReader, MIN_SHARE_BYTES } from '../reads/bounded-reader';
import { keysInRounds } from '../rounds';
import { asList, NO_ACCESS, type Reply, Script, type Words } from '../transport/call';
import type { Route } from '../transport/router';
import { assertTakesWrites } from '../transport/write-refusal';
import { HEADERS, type Header, headerOf, type Stamped, tagsOf } from './wrapper';

const UNCHECKED = 'UNCHECKED';
const MAX_ATTEMPTS = 8;
const HEADER_OFFER = { bytes: 2048, isGuess: true, isHeavy: false };
const STAMPS_OFFER = { bytes: MIN_SHARE_BYTES, isGuess: true, isHeavy: false };

/**
 * For a script under `withCheckedStamps`. It takes the vouched stamps from the start of ARGV. Call `assertChecked` before
 * any change; `isCounted` says that reading the value has counted a hit. An atomic operation checks its keys at its start.
 */
export const CHECKED = `${HEADERS}
local vouched = table.remove(ARGV, 1)
local function assertChecked(header, isCounted)
  if not header or ARGV.atomic or header.stamps == '' or header.stamps == vouched then return end
  if isCounted then uncount(true) end
  error({err = '${UNCHECKED} stamps'})
end`;

/** As `CHECKED`, for all of KEYS. */
export const ALL_CHECKED = `${HEADERS}
local function assertAllChecked(vouched, isOwnKey)
  local known, seen = {[''] = true}, {}
  for stamps in string.gmatch(vouched, '%S+') do known[stamps] = true end
  for _, key in ipairs(KEYS) do
    local header = not seen[key] and not isOwnKey(key) and readHeader(key)
    if header and not known[header.stamps] then error({err = '${UNCHECKED} stamps'}) end
    seen[key] = true
  end
end`;

/** For a script that reads part of a value, or none. It answers with `stampsToCheck` too, for `isHitCurrent`. */
export const CHECKED_AFTER = `${HEADERS}
local function stampsToCheck(header)
  if not header or ARGV.atomic or header.stamps == '' then return '' end
  return header.stamps .. '.' .. header.digests
end`;

/** ARGV: whether to give the names of the tags too. */
const READ_HEADER = new Script(
  `#!lua flags=no-writes${HEADERS}
local header = readHeader(KEYS[1])
if not header then return nil end
local bytes = ARGV[1] == '1' and header.bytes or header.headBytes
if bytes > tonumber(ARGV[2]) then return bytes end
uncount(true)
return redis.call('GETRANGE', KEYS[1], 0, bytes - 1)`,
  NO_ACCESS,
);

/** The value of a string as a script gave it, or null if it is missing or stale. A plain one makes no promise. */
export function openValue(context: Context, key: string, reply: Reply, wasHit = true): Answer<Text | null> {
  const header = reply === null ? undefined : headerOf(reply as Buffer);
  if (!header) return context.valueSizes.asValue(reply);
  const value = context.valueSizes.decode(reply as Buffer, header.bytes);
  return mapAnswer(isCurrent(context, key, header, wasHit), (isKept) => (isKept ? value : null));
}

/** Runs a bounded script that gives an answer and `stampsToCheck`. Null if the value is stale. */
export async function readAndCheck(
  context: Context,
  key: string,
  words: Words,
  caller: Caller,
  { offer = STAMPS_OFFER, route = context.router.toReader(key) } = {},
): Promise<Reply> {
  const [answer, stamps] = await new BoundedReader(context.router, route, caller).read(words, offer, asList);
  return (await isHitCurrent(context, key, stamps)) ? answer : null;
}

/** Takes what `stampsToCheck` gave. */
export function isHitCurrent(context: Context, key: string, reply: Reply): Answer<boolean> {
  const [stamps, digests] = String(reply).split('.');
  return stamps === '' || isCurrent(context, key, { stamps, digests }, true);
}

/** A value that is not is removed. */
export function isCurrent({ tags, atomic }: Context, key: string, header: Stamped, wasHit = false): Answer<boolean> {
  tags.sweeper.noteUse();
  return header.stamps === '' || atomic !== undefined || tags.checks.isCurrent(key, header, wasHit);
}

/** For a command that should be no access. Where reading a header is one, it waits until this process has met any. */
export function mayReadHeader({ tags }: Context, { node }: Route): boolean {
  return node?.connection?.hasNoTouch === true || tags.sweeper.isInUse;
}

/** Null if the key is plain or missing. It counts no hit or miss. */
export async function readHeader(
  context: Context,
  key: string,
  caller: Caller,
  { withTags = false } = {},
): Promise<(Header & { tags: string[] }) | 'stale' | null> {
  const reader = new BoundedReader(context.router, context.router.toPrimary(key), caller);
  const stored = await reader.read(
    [READ_HEADER, 1, key, Number(withTags)],
    HEADER_OFFER,
    (reply) => reply as Buffer | null,
  );
  const header = stored && headerOf(stored);
  if (!header) return null;
  const tags = withTags ? tagsOf(stored, header) : [];
  return (await isCurrent(context, key, header)) ? { ...header, tags } : 'stale';
}

/** Runs a script that starts with `CHECKED`. If it meets stamps, they are checked, and it runs again. */
export async function withCheckedStamps<T>(
  context: Context,
  keys: readonly string[],
  run: (vouched: string) => Promise<T>,
): Promise<T> {
  let vouched = '';
  for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
    try {
      return await run(vouched);
    } catch (error) {
      if (!(error instanceof BackendReplyError && error.reply.startsWith(UNCHECKED))) throw error;
    }
    vouched = await currentStamps(context, keys);
  }
  // A primary that refuses writes keeps a stale value, which would look like a key that keeps changing.
  await assertTakesWrites(context.router, keys[0]);
  throw new CacheError('RATE_LIMITED', 'The key kept changing while its tags were checked. Try again.');
}

async function currentStamps(context: Context, keys: readonly string[]): Promise<string> {
  const stamps: string[] = [];
  for (const round of keysInRounds(keys)) {
    for (const header of await Promise.all(round.map((key) => readHeader(context, key, INTERNAL_CALLER)))) {
      if (header && header !== 'stale') stamps.push(header.stamps);
    }
  }
  return stamps.join(' ');
}
