import { type Entry, type Feed, runToEnd } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { machine } from './support/embedded';

async function following(settings = {}) {
  const { open, runtime, settled } = machine();
  const { store, close } = await open(settings);
  store.set('k', 'first', { tags: ['t'], ttl: 100 });
  const feed: Feed<Entry[]> = store.run('entries', { keys: ['k'] });
  const next = async () => (await runToEnd(feed.next()))?.[0];
  expect(await next()).toMatchObject({ value: 'first' });
  return { store, runtime, settled, close, next };
}

type Following = Awaited<ReturnType<typeof following>>;

test.each<[string, (given: Following) => unknown, Partial<Entry>]>([
  ['a write', ({ store }) => store.set('k', 'second'), { value: 'second' }],
  ['a change of expiry', ({ store }) => store.persist('k'), { value: 'first', expiresAtMs: null }],
  ['a delete', ({ store }) => store.del(['k']), { value: null }],
  ['a container in its place', ({ store }) => store.del(['k']) + store.push('k', 'left', ['a']), { value: null }],
  ['an invalidation', ({ store }) => store.invalidate(['t']), { value: null }],
  ['an eviction', ({ store }) => store.set('other', 'v'.repeat(16_200)), { value: null }],
  ['a deadline', ({ runtime }) => runtime.advance(100_001), { value: null }],
  ['a flush', ({ store, settled }) => settled(store.flush()), { value: null }],
])('a live value follows %s, and counts no hit or miss', async (_cause, change, entry) => {
  const given = await following({ maxmemory: 16_500, policy: 'ALLKEYS_LRU', expiry: 'LAZY' });
  await change(given);
  expect(await given.next()).toMatchObject(entry);
  expect(given.store.stats()).toMatchObject({ hits: 0, misses: 0 });
});

test('it ends with an error when the store closes', async () => {
  const { close, next } = await following();
  const ended = expect(next()).rejects.toMatchObject({ code: 'NAMESPACE_NOT_FOUND' });
  await close();
  await ended;
});
