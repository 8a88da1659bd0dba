import type { HashFieldInput } from './command-table.js';
import type { Requests } from './requests/requests.js';
import type { Client, PageInfo } from './types.js';

const KEYS_PER_PAGE = 1000;
const KEY_INFO = '{key type bytes expiresAt idleMs frequency tags}';
const PAGE_INFO = 'pageInfo{hasNextPage endCursor}';

interface KeyPage {
  nodes: { key: string }[];
  pageInfo: PageInfo;
}

type Commands = Omit<Client, 'getOrSet' | 'claim' | 'stats' | 'watch' | 'watchStats' | 'createToken'>;

const listOf = <Item>(items: Item | readonly Item[]): readonly Item[] =>
  Array.isArray(items) ? items : [items as Item];

/** The commands on keys. */
export function createCommands(requests: Requests): Commands {
  const call = requests.call.bind(requests);
  return {
    get: (key) =>
      requests.isWriting(key)
        ? requests.entry<{ value: string | null }>(key, '{value}').then(({ value }) => value)
        : call('get', { key }),
    getMany: (keys) => call('getMany', { keys }),
    entry: (key) => requests.entry(key, '{key value expiresAt}'),
    exists: (key) => call('exists', { key }),
    ttl: (key) => call('ttl', { key }),
    pttl: (key) => call('pttl', { key }),
    inspect: (key) => call('inspect', { key }, KEY_INFO),
    peek: (key, options) =>
      call('peek', { ...options, key }, `{info${KEY_INFO}length value members{name value score}${PAGE_INFO}}`),
    whyMissing: (key) => call('whyMissing', { key }, '{kind key at}'),
    async *keys(pattern) {
      let page: KeyPage | undefined;
      do {
        const args = { pattern, first: KEYS_PER_PAGE, after: page?.pageInfo.endCursor };
        page = await call<'keys', KeyPage>('keys', args, `{nodes{key}${PAGE_INFO}}`);
        for (const { key } of page.nodes) yield key;
      } while (page.pageInfo.hasNextPage);
    },
    set: (key, value, options) => call('set', { ...options, key, value }),
    async setMany(entries) {
      await call('setMany', { entries });
    },
    del: (keys) => call('del', { keys: listOf(keys) }),
    expire: (key, options) => call('expire', { ...options, key }),
    persist: (key) => call('persist', { key }),
    incr: (key, options) => call('incr', { ...options, key }),
    invalidate: (tags) => call('invalidate', { tags: listOf(tags) }),
    release: (key, lease) => call('release', { key, lease }),

    hget: (key, field) => call('hget', { key, field }),
    async hgetall(key) {
      const fields = await call<'hgetall', HashFieldInput[]>('hgetall', { key }, '{field value}');
      return Object.fromEntries(fields.map(({ field, value }) => [field, value]));
    },
    hlen: (key) => call('hlen', { key }),
    hset: async (key, fields) =>
      call('hset', { key, fields: Object.entries(fields).map(([field, value]) => ({ field, value })) }),
    hdel: (key, fields) => call('hdel', { key, fields: listOf(fields) }),

    lrange: (key, start, stop) => call('lrange', { key, start, stop }),
    llen: (key) => call('llen', { key }),
    lpush: (key, values) => call('lpush', { key, values: listOf(values) }),
    rpush: (key, values) => call('rpush', { key, values: listOf(values) }),
    lpop: (key) => call('lpop', { key }),
    rpop: (key) => call('rpop', { key }),
    async ltrim(key, start, stop) {
      await call('ltrim', { key, start, stop });
    },

    smembers: (key) => call('smembers', { key }),
    sismember: (key, member) => call('sismember', { key, member }),
    scard: (key) => call('scard', { key }),
    sadd: (key, members) => call('sadd', { key, members: listOf(members) }),
    srem: (key, members) => call('srem', { key, members: listOf(members) }),

    zrange: (key, start, stop, options) => call('zrange', { ...options, key, start, stop }, '{member score}'),
    zscore: (key, member) => call('zscore', { key, member }),
    zcard: (key) => call('zcard', { key }),
    zadd: (key, members) => call('zadd', { key, members: listOf(members) }),
    zrem: (key, members) => call('zrem', { key, members: listOf(members) }),
  };
}
