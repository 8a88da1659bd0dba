import { afterAll, beforeAll, expect, test } from 'vitest';
import { tagKeyOf } from '../../packages/store/src/valkey/own-keys';
import { passUntil, watch } from '../../packages/store/test/support/contract/key-events';
import { describeWith } from '../support/requirements';
import { VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { startValkeyCluster, type TestCluster } from '../support/valkey-cluster';
import { configOf, NO_COMMIT, openStore, ownValkey } from './support/stores';

const FLAGS = 'notify-keyspace-events';
const userWith = (rules: string): string[] => ['--user', 'app', 'on', '>secret', ...rules.split(' ')];
const asUser = ({ port }: { port: number }): string => `redis://app:secret@127.0.0.1:${port}`;
const sorted = (flags: string): string => [...flags].sort().join('');

/** After a gap, writes until the reader hears of one. */
const goesOn = (
  node: Awaited<ReturnType<typeof openStore>>,
  reader: Awaited<ReturnType<typeof watch>>,
  key = 'later',
) =>
  passUntil(node, async () => {
    await node.store.set(key, '');
    expect(reader.events()).toContain(`WRITTEN ${key}`);
  });

describeWith('key events of a backend', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  test("come from other nodes and clients, and another node's cursor is a gap", async () => {
    const { url, client } = await ownValkey(program);
    const [a, b] = await Promise.all([openStore(url), openStore(url)]);
    const reader = await watch(b);
    await a.store.set('k', '');
    await client.rename('k', 'renamed');
    await client
      .multi()
      .set(Buffer.from([0xff]), '')
      .set('x'.repeat(2_000_000), '')
      .exec();
    await client.multi().select(1).set('elsewhere', '').select(0).exec();
    await a.store.flush();
    await reader.saw('WRITTEN k', 'DELETED k', 'WRITTEN renamed', 'FLUSHED null');
    expect((await watch(a, { after: reader.batches[0].cursor })).gaps()).toBe(1);
  });

  test('only add to the flags, and hear no write before there is a reader', async () => {
    const valkey = await ownValkey(program, [`--${FLAGS}`, 'Ktm']);
    await openStore(`${valkey.url}?notifications=off`);
    expect(sorted(await configOf(valkey, FLAGS))).toBe(sorted('Ktm'));
    const node = await openStore(valkey.url);
    expect(sorted(await configOf(valkey, FLAGS))).toBe(sorted('KtmEg$lshzxe'));
    const listenersOfSet = async () => (await valkey.client.pubsub('NUMSUB', '__keyevent@0__:set'))[1];
    expect(await listenersOfSet()).toBe(0);
    await watch(node);
    expect(await listenersOfSet()).toBe(1);
  });

  test('have a gap for all that is not heard, on every node, and go on', async () => {
    const valkey = await ownValkey(program);
    const nodes = await Promise.all([openStore(valkey.url), openStore(valkey.url)]);
    const faults = [
      () => valkey.client.flushdb(),
      () => valkey.client.client('KILL', 'TYPE', 'PUBSUB'),
      () => valkey.client.config('SET', FLAGS, ''),
      () => valkey.restart(),
    ];
    for (const fault of faults) {
      const readers = await Promise.all(nodes.map((node) => watch(node)));
      await nodes[0].store.set('gone', '');
      await nodes[0].store.del(['gone']);
      await fault();
      for (const reader of readers) await reader.sawGap();
      for (const reader of readers) await goesOn(nodes[0], reader);
      expect(await nodes[0].store.whyMissing('gone')).toBeNull();
    }
  });

  test('have a gap while the backend hangs', async () => {
    const valkey = await ownValkey(program);
    const node = await openStore(valkey.url);
    const reader = await watch(node);
    valkey.hang();
    await reader.sawGap();
    valkey.resume();
    await goesOn(node, reader);
  });

  test.each([
    ['is gone', []],
    ['was made again', ['newer']],
  ])('have a gap when a tag is invalidated whose evicted index %s', async (_how, laterKeys) => {
    const { url, client } = await ownValkey(program);
    const open = () => openStore(url, { policy: 'VOLATILE_TTL' });
    const [writer, node] = await Promise.all([open(), open()]);
    const reader = await watch(node, { pattern: 'k' });
    await writer.store.set('k', '', { tags: ['t'] });
    await client.multi().expire(tagKeyOf('t'), 500).config('SET', 'maxmemory', 1).exec();
    await passUntil(node, async () => expect(await client.exists(tagKeyOf('t'))).toBe(0));
    await client.config('SET', 'maxmemory', 0);
    for (const key of laterKeys) await writer.store.set(key, '', { tags: ['t'] });
    await writer.store.invalidate(['other']);
    await writer.store.set('k', '', { when: 'NX' });
    await reader.saw('WRITTEN k', 'INVALIDATED k', 'WRITTEN k');
    await writer.store.invalidate(['t']);
    await reader.sawGap();
  });

  test('are not listened to during a mass eviction, which their messages would feed', async () => {
    const { url, client } = await ownValkey(program, ['--enable-debug-command', 'local']);
    await client.call('DEBUG', 'POPULATE', 200_000);
    const node = await openStore(url);
    const { store, settings } = node;
    const reader = await watch(node, { kinds: ['WRITTEN'] });
    const listenerId = async () => /^id=\d+/.exec(String(await client.client('LIST', 'TYPE', 'PUBSUB')))?.[0];
    const before = await listenerId();
    await store.configure({ ...settings, maxmemory: Math.round((await store.stats()).usedMemory / 2) }, NO_COMMIT);
    await reader.sawGap();
    await goesOn(node, reader);
    expect(await listenerId()).not.toBe(before);
  });

  test('come by tracking where CONFIG is forbidden, without causes', async () => {
    const valkey = await ownValkey(program, userWith('~* &* +@all -config'));
    const node = await openStore(asUser(valkey), { policy: 'NOEVICTION' });
    const { store } = node;
    const reader = await watch(node);
    await store.claim('k', { leaseMs: 60_000, waitMs: 0 });
    await store.set('k', '');
    await reader.saw('WRITTEN k');
    await valkey.client.del('k');
    await reader.saw('WRITTEN k', 'DELETED k');
    expect([await store.whyMissing('k'), (await store.stats()).missesAfterExpiry]).toEqual([null, null]);
    await store.set('k', '', { tags: ['t'] });
    await reader.saw('WRITTEN k', 'DELETED k', 'WRITTEN k');
    await store.flush();
    await reader.saw('WRITTEN k', 'DELETED k', 'WRITTEN k', 'FLUSHED null');
    await store.set('k', '', { tags: ['t'] });
    await passUntil(node, () => expect(reader.events()).toHaveLength(5));
    await store.invalidate(['t']);
    await passUntil(node, () => expect(reader.events().slice(5).join() || reader.gaps()).toBeOneOf(['DELETED k', 1]));
    expect(store.status().supports).not.toContain('EXPLAINED_MISSES');
    await expect(watch(node, { kinds: ['EXPIRED'] })).rejects.toThrow('add notifications=on to its URL');

    await valkey.client.config('SET', FLAGS, 'EA');
    const told = await openStore(`${asUser(valkey)}?notifications=on`, { policy: 'NOEVICTION' });
    const expiries = await watch(told, { kinds: ['EXPIRED'] });
    await store.set('brief', '', { ttlMs: 1 });
    await expiries.saw('EXPIRED brief');
  });

  test('are refused to a user with no channel, who changes no flag and still flushes', async () => {
    const valkey = await ownValkey(program, userWith('~* resetchannels +@all'));
    const node = await openStore(asUser(valkey));
    await expect(watch(node)).rejects.toMatchObject({ code: 'UNSUPPORTED' });
    await node.store.set('k', '');
    await node.store.flush();
    expect([await node.store.get('k'), await configOf(valkey, FLAGS)]).toEqual([null, '']);
  });
});

describeWith('key events of a Cluster', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  let cluster: TestCluster;
  beforeAll(async () => {
    cluster = await startValkeyCluster(program);
  });
  afterAll(() => cluster?.stop());

  test('tell of an invalidation once, whatever braces its key has', async () => {
    const node = await openStore(cluster.url);
    const reader = await watch(node, { kinds: ['INVALIDATED', 'DELETED'] });
    const keys = ['plain', 'a{tag}b', 'a{b', 'query:{}', '{{a}}'];
    for (const [index, key] of keys.entries()) {
      await node.store.set(key, '', { tags: ['t'] });
      expect(await node.store.invalidate(['t'])).toBe(1);
      expect(await node.store.whyMissing(key)).toMatchObject({ kind: 'INVALIDATED' });
      await reader.saw(...keys.slice(0, index + 1).map((seen) => `INVALIDATED ${seen}`));
    }
  });

  test('have a gap when a slot moves', async () => {
    const node = await openStore(cluster.url);
    await node.store.set('moving', '');
    const reader = await watch(node);
    const from = await cluster.primaryOf('moving');
    const primaries = await cluster.primaries();
    const [to] = primaries.filter((primary) => primary !== from);
    const slot = String(await from.client.call('CLUSTER', 'KEYSLOT', 'moving'));
    await to.client.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await cluster.idOf(from));
    await from.client.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', await cluster.idOf(to));
    await from.client.call('MIGRATE', '127.0.0.1', to.port, 'moving', 0, 30_000);
    await reader.sawGap();
    for (const { client } of [to, from]) await client.call('CLUSTER', 'SETSLOT', slot, 'NODE', await cluster.idOf(to));
    await cluster.settled();
    await goesOn(node, reader, 'moving');
  });

  test('have a gap at a failover, and then come from the new primary', async () => {
    const node = await openStore(cluster.url);
    const reader = await watch(node);
    await (await cluster.primaryOf('later')).kill();
    await reader.sawGap();
    await goesOn(node, reader);
  });
});
