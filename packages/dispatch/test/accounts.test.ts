import type { Credential } from '@ebbcache/control';
import { expect, test } from 'vitest';
import { Accounts, Reservation } from '../src';

const MIB = 1024 * 1024;
const credential = (issuer?: Credential) => ({ facts: { issuer } }) as Credential;

function setUp() {
  const accounts = new Accounts(4096 * MIB);
  const held: Reservation[] = [];
  /** The refusal, if there is one. */
  const hold = (holder: Credential, mebibytes: number) => {
    const reservation = new Reservation(accounts.of(holder).transit);
    held.push(reservation);
    const refusal = reservation.tryResize(mebibytes * MIB);
    return refusal && `${refusal.code}: ${refusal.message.split(' of large')[0]}`;
  };
  return { accounts, held, hold };
}

test('a token has a bound of its own, and shares another with the tokens of its key', () => {
  const { hold } = setUp();
  const key = credential();
  const [first, second] = [credential(key), credential(key)];
  expect([hold(first, 81), hold(first, 64), hold(first, 64), hold(second, 64), hold(credential(key), 64)]).toEqual([
    'TOO_LARGE: This credential may hold 80 MiB',
    undefined,
    'RATE_LIMITED: This credential may hold 80 MiB',
    undefined,
    'RATE_LIMITED: The tokens of one API key may hold 128 MiB',
  ]);
  expect([hold(key, 64), hold(key, 10), hold(credential(), 64)]).toEqual([
    undefined,
    'RATE_LIMITED: One API key with its tokens may hold 192 MiB',
    undefined,
  ]);
});

test('once the whole is taken, only one who holds little gets more, and all of it comes back', () => {
  const { accounts, held, hold } = setUp();
  expect([hold(credential(), 128), hold(credential(), 128), hold(credential(), 10), hold(credential(), 1)]).toEqual([
    undefined,
    undefined,
    'RATE_LIMITED: The server may hold 256 MiB',
    undefined,
  ]);
  while (!hold(credential(), 2));
  expect(accounts.server.transit.used).toBeLessThanOrEqual(320 * MIB);
  for (const reservation of held) reservation.release();
  expect(accounts.server.transit.used).toBe(0);
});
