import { isUtf8 } from 'node:buffer';
import { setImmediate } from 'node:timers/promises';
import {
  ALL_KEYS,
  isWithin,
  KEY_TYPES,
  type KeyInfo,
  type KeyPage,
  MAX_KEY_BYTES,
  type Prefixes,
} from '@ebbcache/commands';
import { compileGlob } from '@ebbcache/engine';
import { type KeySurvey, Surveyor } from '@ebbcache/insight';
import { asList, asNumber, type Reply } from '../transport/call';
import type { Node } from '../transport/node';
import type { Context } from './context';
import { decodePosition, END, encodePosition, type Position, START } from './cursor';
import { assertKey, isLeaseKey } from './lease-keys';
import { type Fetch, readPage } from './paging';
import { DESCRIBE } from './scripts';

/** In pattern characters × key characters: about a millisecond at worst. */
const MATCH_WORK_PER_TURN = 200_000;
const SURVEY_KEYS = 10_000;
const SURVEY_KEYS_PER_STEP = 250;

export async function inspect({ router }: Context, key: string): Promise<KeyInfo | null> {
  assertKey(key);
  return router.onPrimary(key, [DESCRIBE, 1, key], (reply) => keyInfoOf(key, reply));
}

/** Goes through the primaries in the order of their slots. After a failover, it starts that shard again. */
export async function scan(
  context: Context,
  pattern: string,
  limit: number,
  cursor?: string | null,
  prefixes = ALL_KEYS,
): Promise<KeyPage> {
  const filter = { pattern, isMatch: compileGlob(pattern), prefixes };
  let place: Position | null = decodePosition(cursor);
  const { slot } = place;
  const shards = context.deployment.wholeShards().filter(({ firstSlot }) => firstSlot >= slot);
  if (shards.length === 0) place = null;
  const keys: string[] = [];
  for (const [index, { primary }] of shards.entries()) {
    if (place === null || keys.length >= limit) break;
    const { items, next } = await readPage<string>(
      primary,
      place,
      limit - keys.length,
      keysOn(primary, filter),
      String,
    );
    keys.push(...items);
    const following = shards.at(index + 1);
    place = next ?? (following ? { ...START, slot: following.firstSlot } : null);
    if (next) break;
  }
  return { keys: await describeAll(context, keys), cursor: encodePosition(place ?? END), hasMore: place !== null };
}

/** Looks at up to 10,000 keys. SCAN gives them in the order of their hashes, so the first ones are a fair sample. */
export async function survey(context: Context): Promise<KeySurvey> {
  const { deployment, host } = context;
  const shards = deployment.wholeShards();
  const surveyor = new Surveyor(host.runtime.nowMs());
  const filter = { pattern: '*', isMatch: () => true, prefixes: ALL_KEYS };
  let isWhole = true;
  for (const { primary } of shards) {
    let cursor = '0';
    let steps = Math.ceil(SURVEY_KEYS / SURVEY_KEYS_PER_STEP / shards.length);
    do {
      const batch = await keysOn(primary, filter)(cursor, SURVEY_KEYS_PER_STEP);
      for (const info of await describeAll(context, batch.items)) {
        surveyor.add(info.bytes, info.expiresAtMs, info.frequency, () => info);
      }
      cursor = batch.cursor;
    } while (cursor !== '0' && --steps > 0);
    isWhole &&= cursor === '0';
  }
  if (isWhole) return surveyor.finish();
  const sizes = await Promise.all(shards.map(({ primary }) => primary.ask(['DBSIZE'], asNumber)));
  return surveyor.finish(sizes.reduce((sum, size) => sum + size));
}

interface KeyFilter {
  pattern: string;
  isMatch(key: string): boolean;
  prefixes: Prefixes;
}

/** The backend's globs go by bytes and can take exponential time, so it is given only a literal start to match. */
function keysOn(node: Node, { pattern, isMatch, prefixes }: KeyFilter): Fetch<string> {
  const [literalStart] = pattern.split(/[*?[\\]/, 1);
  const start = prefixes.length === 1 && prefixes[0].length > literalStart.length ? prefixes[0] : literalStart;
  const match = `${start.replace(/[*?[\\]/g, '\\$&')}*`;
  return async (cursor, count) => {
    const [next, names] = await node.ask(['SCAN', cursor, 'MATCH', match, 'COUNT', count], asList);
    const items: string[] = [];
    let work = 0;
    for (const name of names as Buffer[]) {
      const key = name.toString();
      if (isNameable(name) && !isLeaseKey(key) && isWithin(prefixes, key) && isMatch(key)) items.push(key);
      work += key.length * pattern.length;
      if (work < MATCH_WORK_PER_TURN) continue;
      work = 0;
      await setImmediate();
    }
    return { cursor: String(next), items };
  };
}

/** Other clients can make keys that the API has no way to name. */
function isNameable(name: Buffer): boolean {
  return name.length <= MAX_KEY_BYTES && isUtf8(name);
}

async function describeAll(context: Context, keys: readonly string[]): Promise<KeyInfo[]> {
  const described = await Promise.all(keys.map((key) => inspect(context, key)));
  return described.filter((info) => info !== null);
}

/** Null also for a type that the API lacks, such as a stream. */
function keyInfoOf(key: string, reply: Reply): KeyInfo | null {
  if (reply === null) return null;
  const [kind, bytes, deadlineMs, idleSeconds, frequency] = reply as [
    Buffer,
    number,
    number,
    number | null,
    number | null,
  ];
  const type = KEY_TYPES.find((name) => name === kind.toString().toUpperCase());
  if (!type) return null;
  return {
    key,
    type,
    bytes,
    expiresAtMs: deadlineMs < 0 ? null : deadlineMs,
    idleMs: idleSeconds === null ? null : idleSeconds * 1000,
    frequency,
    refreshAtMs: null,
    tags: [],
  };
}
