import { KEY_TYPES, type KeyInfo, type Sliced, settle } from '@ebbcache/commands';
import { isKeyDenied } from '../errors';
import { UNCOUNT } from '../lua';
import { keysInRounds } from '../rounds';
import { type Reply, Script } from '../transport/call';
import type { Route, Router } from '../transport/router';

const ASSUMED_KEY_OVERHEAD_BYTES = 56;
const ASSUMED_MEMBER_BYTES = 64;

/** False if the key is missing. Where MEMORY is disabled it estimates from the length, which is an access, or gives 0. */
const BYTES_OF = `${UNCOUNT}
local function bytesOf(key, mayAccess)
  local usage = redis.pcall('MEMORY', 'USAGE', key)
  if type(usage) ~= 'table' then return usage end
  local isThere = redis.call('EXISTS', key) == 1
  uncount(isThere)
  if not isThere then return false end
  local counters = {string = 'STRLEN', hash = 'HLEN', list = 'LLEN', set = 'SCARD', zset = 'ZCARD'}
  local counter = mayAccess and counters[redis.call('TYPE', key).ok]
  if not counter then return 0 end
  uncount(true)
  local length = redis.call(counter, key) * (counter == 'STRLEN' and 1 or ${ASSUMED_MEMBER_BYTES})
  return ${ASSUMED_KEY_OVERHEAD_BYTES} + #key + length
end`;

/**
 * Gives type, bytes, deadline, idle seconds and frequency, of which the policy tracks one. It is no access. TYPE,
 * PEXPIRETIME and OBJECT count as hits, so they run only on a key that is there, and the stats subtract their calls.
 */
const DESCRIBE = new Script(`#!lua flags=no-writes${BYTES_OF}
local bytes = bytesOf(KEYS[1], ARGV[1] == '1')
local kind = bytes and redis.call('TYPE', KEYS[1]).ok
if not kind or kind == 'none' then return nil end
local idle, frequency = redis.pcall('OBJECT', 'IDLETIME', KEYS[1]), false
if type(idle) == 'table' then idle, frequency = false, redis.pcall('OBJECT', 'FREQ', KEYS[1]) end
if type(frequency) == 'table' then frequency = false end
return {kind, bytes, redis.call('PEXPIRETIME', KEYS[1]), idle, frequency}`);

type Description = [
  kind: Buffer,
  bytes: number,
  deadlineMs: number,
  idleSeconds: number | null,
  frequency: number | null,
];

export function describe(
  router: Router,
  key: string,
  route: Route = router.toPrimary(key),
  mayAccess = true,
): Promise<KeyInfo | null> {
  return router.call(route, [DESCRIBE, 1, key, Number(mayAccess)], (reply) => keyInfoOf(key, reply));
}

/** Leaves out the keys that are gone, and those that the backend's user may not read. */
export function* describeAll(router: Router, keys: readonly string[], mayAccess = true): Sliced<KeyInfo[]> {
  const describeOne = (key: string) =>
    describe(router, key, router.toPrimary(key), mayAccess).catch((error) =>
      isKeyDenied(error) ? null : Promise.reject(error),
    );
  const described: KeyInfo[] = [];
  for (const round of keysInRounds(keys)) {
    const infos = yield* settle(Promise.all(round.map(describeOne)));
    for (const info of infos) if (info) described.push(info);
  }
  return described;
}

/** Null also for a type that the API lacks, such as a stream. */
function keyInfoOf(key: string, reply: Reply): KeyInfo | null {
  if (reply === null) return null;
  const [kind, bytes, deadlineMs, idleSeconds, frequency] = reply as Description;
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
