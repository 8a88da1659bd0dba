import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { atomically, refused, type Step } from '../../packages/store/test/support/contract/calls';
import { refusal } from '../../packages/store/test/support/contract/driver';
import { describeWith } from '../support/requirements';
import { type TestValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { startValkeyCluster, type TestCluster } from '../support/valkey-cluster';
import { NO_COMMIT, openStore, ownValkey } from './support/stores';

const countAndRead = (key: string): Step[] => [
  ['incr', { key }],
  ['get', { key }],
];

describeWith('atomic operations on a backend', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  test('run once when the backend has lost its scripts, or forbids MEMORY USAGE', async () => {
    const valkey = await ownValkey(program, ['--user', 'default', 'on', 'nopass', '~*', '+@all', '-memory']);
    const { store } = await openStore(valkey.url);
    expect(await atomically(store, countAndRead('n'))).toEqual([1, '1']);
    await valkey.client.script('FLUSH');
    expect(await atomically(store, countAndRead('n'))).toEqual([2, '2']);
  });

  test('are refused whole by a full backend, unless they only read and remove', async () => {
    const { store, settings } = await openStore((await ownValkey(program)).url, { policy: 'NOEVICTION' });
    await store.set('k', 'v');
    await store.configure({ ...settings, maxmemory: 16_384 }, NO_COMMIT);
    const remove: Step = ['getdel', { key: 'k' }];
    expect(await refusal(() => atomically(store, [remove, ...countAndRead('n')]))).toBe('OUT_OF_MEMORY');
    expect(await atomically(store, [['get', { key: 'k' }]])).toEqual(['v']);
    expect(await atomically(store, [remove, ['exists', { key: 'k' }]])).toEqual(['v', false]);
  });

  test("keep another client's item that is not text, as a pop alone does", async () => {
    const valkey = await ownValkey(program);
    const { store } = await openStore(valkey.url);
    await valkey.client.rpush('list', Buffer.from([0xff]));
    expect(await refusal(() => store.pop('list', 'left'))).toBe('WRONG_TYPE');
    const steps: Step[] = [
      ['rpop', { key: 'list' }],
      ['llen', { key: 'list' }],
    ];
    expect(await atomically(store, steps)).toEqual([refused('WRONG_TYPE', /UTF-8/), 1]);
  });

  test('check only so much text on the node', async () => {
    const { store } = await openStore((await ownValkey(program)).url);
    const value = 'é'.repeat(400_000);
    await store.set('k', value);
    const [first, second] = await atomically(store, [
      ['getex', { key: 'k' }],
      ['getdel', { key: 'k' }],
    ]);
    expect([first === value, second, await store.exists('k')]).toEqual([true, refused('TOO_LARGE', /BASE64/), true]);
  });

  describe('in a Cluster', () => {
    let cluster: TestCluster;
    beforeAll(async () => {
      cluster = await startValkeyCluster(program);
    });
    afterAll(() => cluster?.stop());

    test('are refused across slots, and read from the primary', async () => {
      const { store } = await openStore(`${cluster.url}?readFrom=replicas`);
      await expect(atomically(store, [...countAndRead('a'), ['del', { keys: ['a', 'b'] }]])).rejects.toEqual(
        refused('BAD_USER_INPUT', /"a" and "b".*\{hash tag\}/),
      );
      expect(await atomically(store, countAndRead('a'))).toEqual([1, '1']);
    });

    test('run once while their slot moves', async () => {
      const key = 'moving';
      const { store } = await openStore(cluster.url);
      const source = await cluster.primaryOf(key);
      const target = (await cluster.primaries()).find((node) => node !== source) as TestValkey;
      const slot = Number(await source.client.call('CLUSTER', 'KEYSLOT', key));
      const setSlot = async (node: TestValkey, state: string, other: TestValkey) =>
        node.client.call('CLUSTER', 'SETSLOT', slot, state, await cluster.idOf(other));
      await store.incr(key, 1);
      await setSlot(target, 'IMPORTING', source);
      await setSlot(source, 'MIGRATING', target);
      await source.client.call('MIGRATE', '127.0.0.1', target.port, key, 0, 5000);
      expect(
        await atomically(store, [
          ['get', { key }],
          ['ttl', { key }],
        ]),
      ).toEqual(['1', -1]);
      const results = atomically(store, countAndRead(key));
      await setSlot(target, 'NODE', target);
      await setSlot(source, 'NODE', target);
      expect(await results).toEqual([2, '2']);
    });
  });
});
