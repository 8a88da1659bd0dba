import {
  atLeast,
  checked,
  encoding,
  handle,
  int,
  key,
  list,
  optional,
  tag,
  tagsOfKey,
  withDefault,
} from '../arguments';
import { leasing, returns, write } from '../declaration';
import { tooLarge } from '../errors';
import type { Claim } from '../results';

const MAX_LEASE_MS = 10 * 60_000;
export const MAX_WAIT_MS_PER_REQUEST = 30_000;

const leaseMs = checked(atLeast(1, int), (given) => {
  if (given <= MAX_LEASE_MS) return;
  throw tooLarge(`leaseMs is ${given}; a lease lasts at most ${MAX_LEASE_MS} ms (10 minutes).`);
});

const waitMs = checked(atLeast(0, int), (given) => {
  if (given <= MAX_WAIT_MS_PER_REQUEST) return;
  throw tooLarge(`waitMs is ${given}; a request waits at most ${MAX_WAIT_MS_PER_REQUEST} ms.`);
});

export const REFILL_COMMANDS = {
  claim: leasing({
    description:
      'Reads a key and, where it needs computing, picks one caller to do it. `tags` are those its value will carry.',
    args: {
      key,
      leaseMs: withDefault(leaseMs, 10_000),
      waitMs: withDefault(waitMs, 0),
      tags: optional(tagsOfKey),
      encoding,
    },
    returns: returns<Claim>('Claim'),
  }),
  release: leasing({
    description: 'Gives a lease up, so that a waiting caller takes over. False if it had ended.',
    args: { key, lease: handle },
    returns: returns<boolean>('Boolean'),
  }),
  invalidate: write({
    description: 'Removes every key with one of the tags. Returns how many.',
    args: { tags: list(tag) },
    returns: returns<number>('SafeInt'),
  }),
};
