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
  const read = requests.read.bind(requests);
  const write = requests.write.bind(requests);
  return {
    get: (key) =>
      requests.isWriting(key)
        ? requests.entry<{ value: string | null }>(key, '{value}').then(({ value }) => value)
        : read('get', { key }),
    getMany: (keys) => read('getMany', { keys }),
    entry: (key) => requests.entry(key, '{key value expiresAt}'),
    exists: (key) => read('exists', { key }),
    ttl: (key) => read('ttl', { key }),
    pttl: (key) => read('pttl', { key }),
    inspect: (key) => read('inspect', { key }, KEY_INFO),
    peek: (key, options) =>
      read('peek', { ...options, key }, `{info${KEY_INFO}length value members{name value score}${PAGE_INFO}}`),
    whyMissing: (key) => read('whyMissing', { key }, '{kind key at}'),
    async *keys(pattern) {
      let page: KeyPage | undefined;
      do {
        const args = { pattern, first: KEYS_PER_PAGE, after: page?.pageInfo.endCursor };
        page = await read<KeyPage>('keys', args, `{nodes{key}${PAGE_INFO}}`);
        for (const { key } of page.nodes) yield key;
      } while (page.pageInfo.hasNextPage);
    },
    set: (key, value, options) => write('set', { ...options, key, value }),
    async setMany(entries) {
      const reach = entries.map(({ key }) => key);
      await write('setMany', { entries }, '', reach);
    },
    del: (keys) => write('del', { keys: listOf(keys) }),
    expire: (key, options) => write('expire', { ...options, key }),
    persist: (key) => write('persist', { key }),
    incr: (key, options) => write('incr', { ...options, key }),
    invalidate: (tags) => write('invalidate', { tags: listOf(tags) }),
    release: (key, lease) => write('release', { key, lease }),

    hget: (key, field) => read('hget', { key, field }),
    async hgetall(key) {
      const fields = await read<{ field: string; value: string }[]>('hgetall', { key }, '{field value}');
      return Object.fromEntries(fields.map(({ field, value }) => [field, value]));
    },
    hlen: (key) => read('hlen', { key }),
    hset: async (key, fields) =>
      write('hset', { key, fields: Object.entries(fields).map(([field, value]) => ({ field, value })) }),
    hdel: (key, fields) => write('hdel', { key, fields: listOf(fields) }),

    lrange: (key, start, stop) => read('lrange', { key, start, stop }),
    llen: (key) => read('llen', { key }),
    lpush: (key, values) => write('lpush', { key, values: listOf(values) }),
    rpush: (key, values) => write('rpush', { key, values: listOf(values) }),
    lpop: (key) => write('lpop', { key }),
    rpop: (key) => write('rpop', { key }),
    async ltrim(key, start, stop) {
      await write('ltrim', { key, start, stop });
    },

    smembers: (key) => read('smembers', { key }),
    sismember: (key, member) => read('sismember', { key, member }),
    scard: (key) => read('scard', { key }),
    sadd: (key, members) => write('sadd', { key, members: listOf(members) }),
    srem: (key, members) => write('srem', { key, members: listOf(members) }),

    zrange: (key, start, stop, options) => read('zrange', { ...options, key, start, stop }, '{member score}'),
    zscore: (key, member) => read('zscore', { key, member }),
    zcard: (key) => read('zcard', { key }),
    zadd: (key, members) => write('zadd', { key, members: listOf(members) }),
    zrem: (key, members) => write('zrem', { key, members: listOf(members) }),
  };
}
