import { randomUUID } from 'node:crypto';
import type { Claim, Implementations } from '@ebbcache/commands';
import { type LeaseSource, STILL_COMPUTING } from '../../claims/waiting-claims';
import type { Context } from '../context';
import { assertSupported, tagsUnsupported } from '../errors';
import { leaseKeyOf, leaseMember } from '../lease-keys';
import { LENGTH_OVER, WITHIN_ALLOWANCE } from '../lua';
import { BoundedReader } from '../reads/bounded-reader';
import { asBoolean, asNothing, type Reply, Script, type Words } from '../transport/call';

const FIRST_POLL_MS = 5;
const MAX_POLL_MS = 100;

/**
 * KEYS: the key and its lease. ARGV: the lease's member, its span in ms, and whether this is a repeat. Gives the value,
 * {} for the lease, or nil. With no #!lua, a full backend refuses only the lease, and still gives a value.
 */
const CLAIM = new Script(`${WITHIN_ALLOWANCE}${LENGTH_OVER}
local needed = lengthOver(KEYS[1], allowance)
if needed then return needed end
local value = redis.call('GET', KEYS[1])
if ARGV[3] == '1' then uncount(value) end
if value then return value end
if redis.call('SADD', KEYS[2], 'held') == 0 then return nil end
redis.call('SADD', KEYS[2], ARGV[1])
redis.call('PEXPIRE', KEYS[2], ARGV[2])
return {}`);

/** KEYS: the lease alone. ARGV: its member. */
const RELEASE = new Script(`#!lua flags=allow-oom
if redis.call('SMOVE', KEYS[1], KEYS[1], ARGV[1]) == 0 then return 0 end
return redis.call('DEL', KEYS[1])`);

export const REFILLS = {
  claim({ claims }, args, caller) {
    assertSupported(args);
    return claims.claim(args, caller);
  },
  release: (context, { key, lease }) => release(context, key, lease),
  invalidate() {
    throw tagsUnsupported();
  },
} satisfies Partial<Implementations<Context>>;

/**
 * Leases live in the backend, so they hold across processes. A wait polls: unlike a notification, that also finds a
 * lease that timed out and a value from another client.
 */
export function leaseSource(context: () => Context): LeaseSource {
  return {
    attempt({ key, leaseMs }, caller, isRepeat) {
      const { router, valueSizes } = context();
      const lease = randomUUID();
      const words: Words = [CLAIM, 2, key, leaseKeyOf(key), leaseMember(lease), leaseMs, Number(isRepeat)];
      const asClaim = (reply: Reply): Claim => {
        if (reply === null) return STILL_COMPUTING;
        return Array.isArray(reply) ? { value: null, lease } : { value: valueSizes.asValue(reply), lease: null };
      };
      return new BoundedReader(router, router.toPrimary(key), caller).read(words, valueSizes.offerFor(1), asClaim);
    },
    giveBack: (key, lease) => release(context(), key, lease).catch(asNothing),
    watch: (_key, looksSoFar, wake) =>
      context().host.runtime.after(Math.min(MAX_POLL_MS, FIRST_POLL_MS * 2 ** looksSoFar), wake),
  };
}

async function release({ router, claims }: Context, key: string, lease: string): Promise<boolean> {
  const isReleased = await router.onPrimary(key, [RELEASE, 1, leaseKeyOf(key), leaseMember(lease)], asBoolean);
  claims.wake(key);
  return isReleased;
}
