import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { follow } from '../../packages/store/test/support/contract/calls';
import { describeWith } from '../support/requirements';
import { eventually, inStep, type TestValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { startValkeyCluster, type TestCluster } from '../support/valkey-cluster';
import { callsOf, expectUnavailable, openStore, ownValkey } from './support/stores';

const clientsOf = async ({ client }: TestValkey) =>
  String(await client.call('CLIENT', 'LIST'))
    .trim()
    .split('\n');
/** The two connections of a tracker: one tracks, and one subscribes. */
const TRACKER_FLAGS = [/ flags=t /, / flags=P /];

describeWith('live values on a backend', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  test("tell of another client's changes without polling, and leave no connection behind", async () => {
    const valkey = await ownValkey(program, ['--user', 'default', 'on', 'nopass', '~*', '&*', '+@all', '-config']);
    const opened = await openStore(valkey.url);
    expect(await clientsOf(valkey)).toHaveLength(3);
    const { sees, close } = await follow(opened, ['k']);
    await sees('k', { value: null });
    await valkey.client.set('k', 'theirs');
    await sees('k', { value: 'theirs' });
    const gets = await callsOf(valkey, 'get');
    await eventually('two checks have passed', async () => (await callsOf(valkey, 'ping')) >= 6);
    expect(await callsOf(valkey, 'get')).toBe(gets);
    await valkey.client.flushall();
    await sees('k', { value: null });
    close();
    await eventually('the tracker is closed', async () => (await clientsOf(valkey)).length === 3);
  });

  test('end on the latest value after a killed connection and a restart', async () => {
    const valkey = await ownValkey(program);
    const { sees } = await follow(await openStore(valkey.url), ['k']);
    await sees('k', { value: null });
    for (const flags of TRACKER_FLAGS) {
      const id = /^id=(\d+)/.exec((await clientsOf(valkey)).find((line) => flags.test(line)) ?? '')?.[1];
      await valkey.client.multi().call('CLIENT', 'KILL', 'ID', String(id)).set('k', flags.source).exec();
      await sees('k', { value: flags.source });
    }
    await valkey.restart();
    await sees('k', { value: null });
    await valkey.client.set('k', 'after');
    await sees('k', { value: 'after' });
  });

  test('wait for a backend that is down when they begin', async () => {
    const valkey = await ownValkey(program);
    const opened = await openStore(valkey.url);
    await valkey.kill();
    await expectUnavailable(() => opened.store.get('k'));
    const { sees } = await follow(opened, ['k']);
    await valkey.restart();
    await sees('k', { value: null });
    await valkey.client.set('k', 'after');
    await sees('k', { value: 'after' });
  });

  test.each([
    ['CLIENT TRACKING', ['&*', '+@all', '-client|tracking']],
    ['the channel', ['resetchannels', '+@all']],
  ])('are polled where %s is forbidden, and only changes are told', async (_name, rules) => {
    const valkey = await ownValkey(program, ['--user', 'default', 'on', 'nopass', '~*', ...rules]);
    await valkey.client.set('still', Buffer.from([0xff]), 'EX', 500);
    const opened = await openStore(valkey.url);
    const before = await opened.store.stats();
    const { sees, given } = await follow(opened, ['still', 'missing', 'k']);
    await sees('k', { value: null });
    await valkey.client.set('k', 'v');
    await sees('k', { value: 'v', expiresAtMs: null });
    await valkey.client.expire('k', 500);
    await sees('k', { expiresAtMs: expect.any(Number) });
    expect(given.map(({ key }) => key)).toEqual(['still', 'missing', 'k', 'k', 'k']);
    expect(await opened.store.stats()).toMatchObject({ hits: before.hits, misses: before.misses });
  });

  describe('in a Cluster', () => {
    let cluster: TestCluster;
    beforeAll(async () => {
      cluster = await startValkeyCluster(program);
    });
    afterAll(() => cluster?.stop());

    test('follow a slot that moves, also for a key that is missing', async () => {
      const [there, missing] = ['{moving}there', '{moving}missing'];
      const source = await cluster.primaryOf(there);
      const target = (await cluster.primaries()).find((node) => node !== source) as TestValkey;
      const slot = Number(await source.client.call('CLUSTER', 'KEYSLOT', there));
      const setSlot = async (node: TestValkey, state: string, other: TestValkey) =>
        node.client.call('CLUSTER', 'SETSLOT', slot, state, await cluster.idOf(other));
      await source.client.set(there, '1');
      const { sees } = await follow(await openStore(cluster.url), [there, missing]);
      await sees(missing, { value: null });
      await setSlot(target, 'IMPORTING', source);
      await setSlot(source, 'MIGRATING', target);
      await source.client.call('MIGRATE', '127.0.0.1', target.port, there, 0, 5000);
      await target.client.pipeline().asking().set(there, '2').exec();
      await sees(there, { value: '2' });
      await setSlot(target, 'NODE', target);
      await setSlot(source, 'NODE', target);
      await target.client.mset(there, '3', missing, 'new');
      await sees(there, { value: '3' });
      await sees(missing, { value: 'new' });
    });

    test('follow a failover', async () => {
      await cluster.settled();
      const primaries = await cluster.primaries();
      await Promise.all(cluster.nodes.filter((node) => !primaries.includes(node)).map(inStep));
      const failing = await cluster.primaryOf('k');
      const { sees } = await follow(await openStore(cluster.url), ['k']);
      await sees('k', { value: null });
      await failing.kill();
      await eventually('its replica takes writes', async () => (await cluster.primaryOf('k')).client.set('k', 'new'));
      await sees('k', { value: 'new' });
    });
  });
});
