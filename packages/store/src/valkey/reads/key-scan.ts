import { isUtf8 } from 'node:buffer';
import {
  type Caller,
  INTERNAL_CALLER,
  isWithin,
  MAX_KEY_BYTES,
  matchGlob,
  type Prefixes,
  type Sliced,
  settle,
} from '@ebbcache/commands';
import { BOUNDED_READ } from '../lua';
import { isOwnKey } from '../own-keys';
import { asList, Script } from '../transport/call';
import type { Shard } from '../transport/deployment';
import type { Router } from '../transport/router';
import { BoundedReader } from './bounded-reader';
import { PackedTexts } from './packed-texts';
import type { Scan } from './paging';

const BATCH_BYTES = 256 * 1024;
const PAGE_CHARACTERS = 1024 * 1024;
const OFFER = { bytes: BATCH_BYTES, isGuess: true, isHeavy: true };
/** In pattern characters × key characters: about a millisecond at worst. */
const MATCH_WORK_PER_STEP = 50_000;
const WORK_PER_KEY = 100;

/** ARGV: the cursor, the pattern and the count, which it lowers for long keys. Gives the next cursor and packed keys. */
const SCAN = new Script(`${BOUNDED_READ}
local count, cursor, packed = tonumber(ARGV[3])
repeat
  local reply, keys = redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', count), {}
  for _, key in ipairs(reply[2]) do
    if #key <= ${MAX_KEY_BYTES} then keys[#keys + 1] = key end
  end
  cursor, packed = reply[1], cmsgpack.pack(keys)
  count = math.floor(count * ${BATCH_BYTES} / 2 / #packed)
until #packed <= ${BATCH_BYTES} or count == 0
if #packed > allowance then return #packed end
return {cursor, packed}`);

/** The keys of one primary that match the pattern, and that the caller may reach. */
export function keysOn(
  router: Router,
  { firstSlot, primary }: Shard,
  pattern: string,
  { prefixes }: Caller,
): Scan<string> {
  const match = literalStartOf(pattern, prefixes);
  return {
    *fetch(cursor, count) {
      // Not all of a batch goes into the reply, so the command charges the keys that it keeps.
      const reader = new BoundedReader(router, { slot: firstSlot, node: primary }, INTERNAL_CALLER);
      const [next, packed] = yield* settle(reader.read([SCAN, 0, cursor, match, count], OFFER, asList));
      return { cursor: String(next), items: yield* matching(new PackedTexts(packed as Buffer), pattern, prefixes) };
    },
    nameOf: (key) => key,
    sizeOf: (key) => key.length,
    pageSize: PAGE_CHARACTERS,
  };
}

/** The backend's globs go by bytes and can take exponential time, so it is given only a literal start to match. */
function literalStartOf(pattern: string, prefixes: Prefixes): string {
  const [literal] = pattern.split(/[*?[\\]/, 1);
  const start = prefixes.length === 1 && prefixes[0].length > literal.length ? prefixes[0] : literal;
  return `${start.replace(/[*?[\\]/g, '\\$&')}*`;
}

function* matching(names: PackedTexts, pattern: string, prefixes: Prefixes): Sliced<string[]> {
  const keys: string[] = [];
  let work = 0;
  while (names.advance()) {
    const name = names.bytes.subarray(names.start, names.end);
    const key = name.toString();
    // Other clients can make keys that the API has no way to name.
    const isVisible = isUtf8(name) && !isOwnKey(key) && isWithin(prefixes, key);
    if (isVisible && (yield* matchGlob(pattern, key))) keys.push(key);
    work += WORK_PER_KEY + (key.length + 1) * pattern.length;
    if (work < MATCH_WORK_PER_STEP) continue;
    work = 0;
    yield;
  }
  return keys;
}
