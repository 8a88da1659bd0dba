import { setTimeout } from 'node:timers/promises';
import type { KeyPage } from '@ebbcache/commands';
import { inspectBackend } from '@ebbcache/store';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import type { TestStore } from '../../packages/store/test/support/contract/driver';
import { describeWith } from '../support/requirements';
import { eventually, inStep, type TestValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { startValkeyCluster, type TestCluster } from '../support/valkey-cluster';
import { startProxy } from './support/proxy';
import {
  callsOf,
  configOf,
  expectUnavailable,
  hostAt,
  NO_COMMIT,
  openStore,
  ready,
  UNAVAILABLE,
} from './support/stores';

const KEYS = Array.from({ length: 30 }, (_, n) => `key:${n}`);

/** Reads keys that never change, and adds items that never repeat. Anything but the truth or an outage is wrong. */
function startTraffic(store: TestStore) {
  const wrong: unknown[] = [];
  let isOver = false;
  let itemCount = 0;
  const written = new Set<string>();
  const workers = KEYS.map(async (key) => {
    while (!isOver) {
      try {
        const value = await store.get(key);
        if (value !== key) wrong.push({ key, value });
        await store.push(`{${key}}list`, 'right', [String(itemCount++)]);
        written.add(key);
      } catch (error) {
        if ((error as { code?: string }).code !== UNAVAILABLE.code) wrong.push(error);
      }
      await setTimeout(10);
    }
  });
  function flows(): Promise<void> {
    written.clear();
    return eventually('every list is written to', () => written.size === KEYS.length);
  }
  async function finish() {
    isOver = true;
    await Promise.all(workers);
    const lists = await Promise.all(
      KEYS.map((key) => store.readMembers(`{${key}}list`, 'LIST', { start: 0, stop: -1 })),
    );
    const items = lists.flat().map(([item]) => item);
    return {
      wrong,
      repeatedItems: items.length - new Set(items).size,
      isEveryListWritten: lists.every((list) => list.length > 0),
    };
  }
  return { flows, finish };
}

describeWith('a Cluster', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  let cluster: TestCluster;
  beforeAll(async () => {
    cluster = await startValkeyCluster(program);
  });
  beforeEach(() => cluster.settled());
  afterAll(() => cluster?.stop());

  const configs = (name: string) => Promise.all(cluster.nodes.map((node) => configOf(node, name)));

  /** With keys that every replica has. */
  async function openFilled(options = '') {
    const opened = await openStore(`${cluster.url}${options}`);
    const primaries = await cluster.primaries();
    const replicas = cluster.nodes.filter((node) => !primaries.includes(node));
    await opened.store.flush();
    await opened.store.setMany(KEYS.map((key) => ({ key, value: key })));

    await Promise.all(replicas.map(inStep));
    await eventually('the replicas have the keys', async () => {
      const sizes = await Promise.all(replicas.map(({ client }) => client.dbsize()));
      return sizes.reduce((sum, size) => sum + size) === KEYS.length;
    });
    return opened;
  }

  test('shares maxmemory among its primaries, and gives a replica the same share', async () => {
    const { store, settings } = await openFilled();
    await store.configure({ ...settings, maxmemory: 90_000_000, policy: 'ALLKEYS_LFU' }, NO_COMMIT);
    expect(await configs('maxmemory')).toEqual(Array(6).fill('30000000'));
    expect(await store.stats()).toMatchObject({ maxmemory: 90_000_000, keys: KEYS.length });
    expect((await inspectBackend(hostAt(cluster.url))).settings).toMatchObject({
      maxmemory: 90_000_000,
      policy: 'ALLKEYS_LFU',
    });
    await cluster.nodes[1].client.config('SET', 'maxmemory', '40000000', 'maxmemory-policy', 'volatile-ttl');
    expect((await inspectBackend(hostAt(cluster.url))).settings).toMatchObject({
      maxmemory: 120_000_000,
      policy: 'NOEVICTION',
      keptByBackend: ['policy', 'maxmemory'],
    });
  });

  test('is read from its replicas when the URL says so', async () => {
    const { store } = await openFilled('?readFrom=replicas');
    const getCounts = () => Promise.all(cluster.nodes.map((node) => callsOf(node, 'get')));
    const before = await getCounts();
    expect((await Promise.all(KEYS.map((key) => store.entry(key)))).map(({ value }) => value)).toEqual(KEYS);
    expect((await getCounts()).map((count, index) => count > before[index])).toEqual([
      false,
      false,
      false,
      true,
      true,
      true,
    ]);
  });

  test('is followed while a slot moves', async () => {
    const { store } = await openFilled();
    const [moved, staying] = ['{slot}moved', '{slot}staying'];
    await store.setMany([moved, staying].map((key) => ({ key, value: '1' })));
    const source = await cluster.primaryOf(moved);
    const [target] = (await cluster.primaries()).filter((node) => node !== source);
    const slot = Number(await source.client.call('CLUSTER', 'KEYSLOT', moved));
    const setSlot = async (node: TestValkey, state: string, other: TestValkey) =>
      node.client.call('CLUSTER', 'SETSLOT', slot, state, await cluster.idOf(other));
    const migrate = (key: string) => source.client.call('MIGRATE', '127.0.0.1', target.port, key, 0, 5000);
    await setSlot(target, 'IMPORTING', source);
    await setSlot(source, 'MIGRATING', target);
    await migrate(moved);
    expect([await store.get(moved), await store.get(staying)]).toEqual(['1', '1']);
    const counts = Promise.all([store.incr(moved, 1), store.incr(staying, 1)]);
    await migrate(staying);
    await setSlot(target, 'NODE', target);
    await setSlot(source, 'NODE', target);
    expect([await counts, await store.getMany([moved, staying])]).toEqual([
      [2, 2],
      ['2', '2'],
    ]);
  });

  test('is not sent a write again when its reply is lost', async () => {
    const primary = await cluster.primaryOf('visits');
    const proxy = await startProxy(primary.port);
    await primary.client.config('SET', 'cluster-announce-port', proxy.port);
    await eventually('the first node names the proxy', async () =>
      String(await cluster.nodes[0].client.call('CLUSTER', 'NODES')).includes(`:${proxy.port}@`),
    );
    const { store } = await openStore(cluster.url);
    proxy.dropReplyTo('visits');
    await expect(store.incr('visits', 1)).rejects.toMatchObject(UNAVAILABLE);
    await eventually('it answers again', () => store.exists('visits'));
    expect(await store.get('visits')).toBe('1');
    await primary.client.config('SET', 'cluster-announce-port', 0);
    await eventually('no node names the proxy', async () => {
      const views = await Promise.all(cluster.nodes.map(({ client }) => client.call('CLUSTER', 'NODES')));
      return !views.join().includes(`:${proxy.port}@`);
    });
  });

  test('gives no wrong answer while the primary in the URL is killed, and recovers', async () => {
    const { store } = await openFilled();
    const [killed, other] = cluster.nodes;
    const firstPage: KeyPage = await store.scan('key:*', 2);
    const { flows, finish } = startTraffic(store);
    await flows();
    await killed.kill();
    await eventually('it is noticed', () => store.status().state !== 'READY');
    await ready(store);
    await eventually('every key is served', () => store.getMany(KEYS));
    await flows();
    expect(await finish()).toEqual({ wrong: [], repeatedItems: 0, isEveryListWritten: true });

    const seen = new Set(firstPage.keys.map(({ key }) => key));
    for (let page = firstPage; page.hasMore; ) {
      page = await store.scan('key:*', 2, page.cursor);
      for (const { key } of page.keys) seen.add(key);
    }
    expect(seen).toEqual(new Set(KEYS));
    const late = await openStore(`${killed.url}?seed=127.0.0.1:${other.port}`);
    expect(await late.store.getMany(KEYS)).toEqual(KEYS);
    await killed.restart();
    await eventually(
      'it has the settings again',
      async () => (await configOf(killed, 'maxmemory-policy')) === 'allkeys-lru',
    );
  });

  test('serves the other slots while a primary hangs, and then moves to its replica', async () => {
    const { store } = await openFilled();
    const hung = await cluster.primaryOf(KEYS[0]);
    const owners = await Promise.all(KEYS.map(cluster.primaryOf));
    const elsewhere = KEYS.filter((_, index) => owners[index] !== hung);
    hung.hang();
    const refused = expectUnavailable(() => store.get(KEYS[0]));
    expect(await store.getMany(elsewhere)).toEqual(elsewhere);
    await refused;
    expect(store.status().state).not.toBe('READY');
    await eventually('its replica takes writes', () => store.set(KEYS[0], 'new'));
    hung.resume();
    await cluster.settled();
    expect(await store.get(KEYS[0])).toBe('new');
  });

  test('gives the settings to a node that joins', async () => {
    const { store } = await openStore(cluster.url, { maxmemory: 90_000_000 });
    const joined = await cluster.addNode();
    await eventually('it has its share', async () => (await configOf(joined, 'maxmemory')) === '30000000');
    expect((await store.stats()).maxmemory).toBe(90_000_000);
  });
});
