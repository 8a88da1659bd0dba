import assert from 'node:assert/strict';
import { createApolloCache } from 'ebbcache/apollo';
import { createClient, EbbcacheError } from 'ebbcache/client';
import { createKeyvStore } from 'ebbcache/keyv';
import { createYogaCache } from 'ebbcache/yoga';

const [url, token] = process.argv.slice(2);
const cache = createClient({ url, token });

assert.deepEqual(await cache.getOrSet('a', () => [1]), [1]);
await assert.rejects(cache.incr('a'), EbbcacheError);
for (const create of [createApolloCache, createKeyvStore, createYogaCache]) {
  assert.equal(await create(cache, { onError: assert.fail }).get('absent'), undefined);
}
const stop = cache.watchStats(() => {
  console.log('works');
  stop();
});
