import { createApolloCache } from 'ebbcache/apollo';
import { type Client, createClient, EbbcacheError, type ErrorCode } from 'ebbcache/client';
import { createKeyvStore } from 'ebbcache/keyv';
import { createYogaCache } from 'ebbcache/yoga';

const cache: Client = createClient({ url: 'http://127.0.0.1:4000/graphql', token: async () => 'token' });

export const price: number = (await cache.getOrSet('product', async () => ({ price: 1 }), { ttl: 60 })).price;
export const adapters = [createApolloCache(cache), createKeyvStore(cache), createYogaCache(cache)];
export const codeOf = (error: unknown): ErrorCode | false => error instanceof EbbcacheError && error.code;

// @ts-expect-error A value is text. This line compiles if the types have gone missing.
await cache.set('key', 1);
