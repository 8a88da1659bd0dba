import { KEY_TYPES, type KeyInfo, type Sliced, settle } from '@ebbcache/commands';
import { keysInRounds } from '../rounds';
import { type Reply, Script } from '../transport/call';
import type { Route, Router } from '../transport/router';

/**
 * Gives type, bytes, deadline, idle seconds and frequency, of which the policy tracks one. It is no access. TYPE,
 * PEXPIRETIME and OBJECT count as hits, so they run only on a key that is there, and the stats subtract their calls.
 */
const DESCRIBE = new Script(`#!lua flags=no-writes
local bytes = redis.call('MEMORY', 'USAGE', KEYS[1])
local kind = bytes and redis.call('TYPE', KEYS[1]).ok
if not kind or kind == 'none' then return nil end
local idle, frequency = redis.pcall('OBJECT', 'IDLETIME', KEYS[1]), false
if type(idle) == 'table' then idle, frequency = false, redis.call('OBJECT', 'FREQ', KEYS[1]) end
return {kind, bytes, redis.call('PEXPIRETIME', KEYS[1]), idle, frequency}`);

type Description = [
  kind: Buffer,
  bytes: number,
  deadlineMs: number,
  idleSeconds: number | null,
  frequency: number | null,
];

export function describe(router: Router, key: string, route: Route = router.toPrimary(key)): Promise<KeyInfo | null> {
  return router.call(route, [DESCRIBE, 1, key], (reply) => keyInfoOf(key, reply));
}

/** Leaves out the keys that are gone. */
export function* describeAll(router: Router, keys: readonly string[]): Sliced<KeyInfo[]> {
  const described: KeyInfo[] = [];
  for (const round of keysInRounds(keys)) {
    const infos = yield* settle(Promise.all(round.map((key) => describe(router, key))));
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
