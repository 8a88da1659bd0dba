import { MemoryAccount, seededRandom } from '@ebbcache/engine';
import { expect, test } from 'vitest';
import { familiesSeen, PREFIXES_PER_PERIOD, PrefixTraffic, PrefixTree, USES } from '../src';
import { findFamilies } from '../src/prefixes/families';
import { BYTES_PER_PREFIX } from '../src/prefixes/prefix-tree';
import { parentOf, prefixLengths } from '../src/prefixes/segments';

const numbered = (count: number, keyOf: (n: number) => string) => Array.from({ length: count }, (_, n) => keyOf(n));
const prefixesOf = (key: string) => prefixLengths(key).map((length) => key.slice(0, length));

function familiesOf(keys: string[]) {
  const tree = new PrefixTree(1024);
  for (const key of keys) tree.add(key, { keys: 1, bytes: 100 });
  return findFamilies([tree.rows()]);
}

function watch(account = new MemoryAccount()) {
  const clock = { ms: 0, monotonicMs: () => clock.ms };
  const traffic = new PrefixTraffic(clock, account);
  const count = (key: string, amounts: object = USES.HIT) => {
    const isWanted = traffic.wants();
    if (isWanted) traffic.add(key, amounts);
    return isWanted;
  };
  const pass = (ms: number) => {
    clock.ms += ms;
    traffic.tick();
  };
  return { traffic, count, pass, account, families: () => findFamilies(traffic.recent().trees) };
}

test.each([
  ['user:42:cart', ['user:', 'user:42:']],
  ['App\\Models\\User:1', ['App\\', 'App\\Models\\', 'App\\Models\\User:']],
  ['/search?q=red', ['/search?', '/search?q=']],
  ['https://shop/a', ['https://', 'https://shop/']],
  ['cache::page::7', ['cache::', 'cache::page::']],
  ['rate-limit:7', ['rate-', 'rate-limit:']],
  ['job:550e8400-e29b-41d4-a716-446655440000', ['job:']],
  ['product1234', ['product']],
  ['商品:1', ['商品:']],
  ['ab12', []],
  ['', []],
])('%s falls under %j', (key, prefixes) => {
  expect(prefixesOf(key)).toEqual(prefixes);
});

test('whatever the key, each of its prefixes has the one before as its parent', () => {
  const random = seededRandom(1);
  for (let round = 0; round < 5000; round++) {
    const key = numbered(Math.floor(random() * 200), () => 'aabbc1:/-_é%'[Math.floor(random() * 12)]).join('');
    const prefixes = prefixesOf(key);
    expect(prefixes.map(parentOf)).toEqual(['', ...prefixes].slice(0, -1));
  }
});

test('families nest where keys divide, and neither ids nor a shared stem make one', () => {
  const { total, ranked } = familiesOf([
    ...numbered(3000, (n) => `app:cache:user:${n >> 1}:${n % 2 ? 'cart' : 'profile'}`),
    ...numbered(2000, (n) => `app:cache:page:${n}`),
    ...numbered(1000, (n) => `rate-limit:ip:${n}`),
    ...numbered(900, (n) => `tenant:${n % 3 ? 7 : n}:${n}`),
    'config:main',
    'alone',
  ]);
  expect(total.keys).toBe(6902);
  expect(ranked.map(({ prefix, parent, keys }) => [prefix, parent, keys])).toEqual([
    ['app:cache:', null, 5000],
    ['app:cache:user:', 'app:cache:', 3000],
    ['app:cache:page:', 'app:cache:', 2000],
    ['rate-limit:', null, 1000],
    ['tenant:', null, 900],
    ['tenant:7:', 'tenant:', 600],
    ['config:', null, 1],
  ]);
});

test('a reader who may see no names is shown no prefix with an id, or of a few keys', () => {
  const families = familiesOf([
    ...numbered(50, (n) => `session:9f86d081884c:${n}`),
    ...numbered(5, (n) => `session:alice:${n}`),
    ...numbered(50, (n) => `v2:page:${n}`),
    'secret:',
  ]);
  expect(families.ranked).toHaveLength(5);
  expect(familiesSeen(families, false).map(({ prefix }) => prefix)).toEqual(['session:', 'v2:']);
});

test('keys that all differ take bounded memory, and hide no family among them', () => {
  const { count, pass, families, account, traffic } = watch();
  const random = seededRandom(2);
  const word = () => random().toString(36).slice(2);
  for (let second = 0; second < 40; second++) {
    for (let n = 0; n < 1000; n++) count(n % 20 ? `${word()}:${word()}:${word().repeat(500)}` : `reco:${n}`);
    pass(10_000);
    expect(account.reservedBytes).toBeLessThan(2.2 * PREFIXES_PER_PERIOD * BYTES_PER_PREFIX);
  }
  const { total, ranked } = families();
  expect(ranked[0].prefix).toBe('reco:');
  expect(ranked[0].hits / total.hits).toBeCloseTo(0.05, 2);
  traffic.close();
  expect(account.reservedBytes).toBe(0);
});

test('a flood is sampled without bias, also when it alternates, and a trickle is then counted exactly', () => {
  const { count, pass, families } = watch();
  let added = 0;
  for (let n = 0; n < 500_000; n++) added += Number(n % 2 ? count('odd:1') : count('even:1', USES.MISS));
  expect(added).toBeLessThan(13_000);
  pass(1000);
  for (let n = 0; n < 7; n++) count('rare:1');
  const { total, ranked } = families();
  expect(total.hits / 250_000).toBeCloseTo(1, 1);
  expect(total.misses / 250_000).toBeCloseTo(1, 1);
  expect(ranked.at(-1)).toMatchObject({ prefix: 'rare:', hits: 7 });
});

test('commands are forgotten after five minutes, and their memory with them', () => {
  const { count, pass, families, account, traffic } = watch();
  count('old:1');
  pass(200_000);
  count('new:1');
  expect([families().total.hits, traffic.recent().seconds]).toEqual([2, 200]);
  pass(100_000);
  expect(families().ranked).toMatchObject([{ prefix: 'new:' }]);
  pass(200_000);
  expect([families().total.hits, account.reservedBytes]).toEqual([0, 0]);
});

test.each([
  ['95% of the reads on 200 of 5,000 keys', 0.95, 222],
  ['even reads of 5,000 keys', 0, 5000],
])('the keys that are read in effect: %s', (_name, hotShare, expected) => {
  const { count, traffic } = watch();
  const random = seededRandom(3);
  for (let n = 0; n < 20_000; n++) count(`k:${Math.floor(random() * (random() < hotShare ? 200 : 5000))}`);
  expect(Math.abs(Number(traffic.recent().spread?.effectiveKeys) / expected - 1)).toBeLessThan(0.15);
});
