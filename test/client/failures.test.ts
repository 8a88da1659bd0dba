import { expect, onTestFinished, test, vi } from 'vitest';
import { TEST_TOKEN } from '../support/server';
import { eventually } from '../support/websocket';
import { layCable } from './support/cable';
import { clientOf, outcomesOf, recordRequests, times, useServer } from './support/clients';

const server = useServer();

async function mintToken(prefix = ''): Promise<string> {
  return (await clientOf(server()).createToken([{ prefix, access: 'WRITE' }])).token;
}

test('a write whose reply is lost is not sent again', async () => {
  const cable = await layCable(server());
  const cache = clientOf(cable);
  await cache.incr('count');
  cable.setFault('snap');
  await expect(cache.incr('count')).rejects.toMatchObject({ code: 'NETWORK_ERROR', mayHaveApplied: true });
  cable.setFault(undefined);
  expect(await cache.get('count')).toBe('2');
});

test('a write that times out is not sent again, and the client goes on', async () => {
  const cable = await layCable(server());
  const cache = clientOf(cable, { timeoutMs: 60_000 });
  cable.setFault('mute');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const failure = cache.incr('count').catch((error: unknown) => error);
  await eventually(async () => expect(await server().data('{ get(key: "count") }')).toEqual({ get: '1' }));
  vi.advanceTimersByTime(60_000);
  vi.useRealTimers();
  expect(await failure).toMatchObject({ code: 'TIMEOUT', mayHaveApplied: true });
  cable.setFault(undefined);
  expect(await cache.get('count')).toBe('1');
});

test('a wrong key is refused, with no second try', async () => {
  const requests = recordRequests();
  const refused = clientOf(server(), { token: 'wrong' }).set('a', '1');
  await expect(refused).rejects.toMatchObject({ code: 'UNAUTHENTICATED', mayHaveApplied: false });
  expect(requests()).toHaveLength(1);
});

test('a refused token is renewed once for all calls, and a write then runs once', async () => {
  const token = vi.fn().mockResolvedValueOnce('ended').mockResolvedValue(TEST_TOKEN);
  const cache = clientOf(server(), { token });
  expect(await Promise.all([cache.incr('count'), cache.get('other'), cache.incr('count')])).toEqual([1, null, 2]);
  expect(token).toHaveBeenCalledTimes(2);
});

test('a token is renewed when the request that finds it ended is a large one', async () => {
  const token = vi.fn().mockResolvedValueOnce('ended').mockResolvedValue(TEST_TOKEN);
  expect(await clientOf(server(), { token }).set('a', 'x'.repeat(1_000_000))).toBe(true);
});

test('a token that expires is renewed', async () => {
  const minter = clientOf(server());
  const { token: brief } = await minter.createToken([{ access: 'WRITE' }], { ttl: 1 });
  const token = vi.fn(mintToken).mockResolvedValueOnce(brief);
  const cache = clientOf(server(), { token });
  const counts: number[] = [];
  await eventually(async () => {
    counts.push(await cache.incr('count'));
    expect(token).toHaveBeenCalledTimes(2);
  });
  expect(counts).toEqual(times(counts.length, (index) => index + 1));
});

test("a call outside a token's prefix fails alone", async () => {
  const cache = clientOf(server(), { token: await mintToken('mine:') });
  const calls = [cache.set('mine:a', '1'), cache.set('theirs', '1'), cache.get('mine:a'), cache.get('theirs')];
  expect(await outcomesOf(calls)).toEqual([true, 'FORBIDDEN', '1', 'FORBIDDEN']);
});

test("a token that only reads can use a client's namespace", async () => {
  await server().data('mutation { createNamespace(name: "shop") { name } }');
  const shop = clientOf(server(), { namespace: 'shop' });
  await shop.set('a', '1');
  const { token } = await shop.createToken([{}]);
  const cache = clientOf(server(), { token });
  expect(await outcomesOf([cache.set('a', '2'), cache.get('a')])).toEqual(['FORBIDDEN', '1']);
});

test('a call over the rate limit says when to come back', async () => {
  const cache = clientOf(server(), { token: await mintToken() });
  const keys = times(1500, String);
  const results = await Promise.allSettled(times(10, () => cache.del(keys)));
  expect(results.at(-1)).toMatchObject({
    reason: { code: 'RATE_LIMITED', mayHaveApplied: false, retryAfterMs: expect.any(Number) },
  });
});
