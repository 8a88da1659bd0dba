import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createClient } from '../src/client.js';
import { aliasOf } from '../src/requests/document.js';
import type { Claim } from '../src/types.js';

const UNDECIDED = { value: null, lease: null };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

/** Each request is answered at once, with the next claim. After the last, the server is gone. */
async function waitThrough(claims: Claim[], waitMs: number) {
  const fetch = vi.fn(async () => {
    const claim = claims.shift();
    if (!claim) throw new TypeError('fetch failed');
    return { status: 200, json: async () => ({ data: { [aliasOf(0)]: claim } }) };
  });
  vi.stubGlobal('fetch', fetch);
  const client = createClient({ url: 'https://cache.test/graphql', token: 'secret' });
  const outcome = client.claim('k', { waitMs }).catch((error) => error.code);
  await vi.advanceTimersByTimeAsync(waitMs);
  return [await outcome, fetch.mock.calls.length];
}

test('a wait that a stopping node ends goes on at another', async () => {
  const found = { value: 'v', lease: null };
  expect(await waitThrough([UNDECIDED, UNDECIDED, found], 10_000)).toEqual([found, 3]);
});

test('a wait that the only server ends gives up with no error, and one that finds no server fails', async () => {
  expect(await waitThrough([UNDECIDED, UNDECIDED], 10_000)).toEqual([UNDECIDED, 3]);
  expect(await waitThrough([UNDECIDED], 10_000)).toEqual(['NETWORK_ERROR', 2]);
});

test('a server that ends every wait is asked five times a second', async () => {
  expect(await waitThrough(Array(100).fill(UNDECIDED), 1000)).toEqual([UNDECIDED, 6]);
});
