import { expect, test } from 'vitest';
import { passUntil } from '../../packages/store/test/support/contract/key-events';
import { describeWith } from '../support/requirements';
import { VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { openStore, ownValkey } from './support/stores';

const CLAIM = { leaseMs: 60_000, waitMs: 0 };

describeWith('costs on a backend', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  test('leave the value plain, and count only a write that follows a miss', async () => {
    const { url, client } = await ownValkey(program);
    const { store } = await openStore(url);
    await store.getMany(['report:1', 'user:1']);
    await store.set('report:1', 'v', { costMs: 400 });
    await store.setMany([
      { key: 'user:1', value: 'v', costMs: 0.5 },
      { key: 'user:2', value: 'v', costMs: 30 },
    ]);
    await store.set('report:1', 'v', { costMs: 300 });
    await store.set('report:1', 'v', { costMs: 9, when: 'NX' });
    await store.set('report:1', 'w');
    await store.getMany(['report:1', 'user:1', 'user:2']);

    expect(await client.get('user:1')).toBe('v');
    expect(await store.stats()).toMatchObject({ keys: 3, savedMs: 330.5, missCostMs: 400.5 });
    await store.run('rename', { key: 'report:1', newKey: 'report:2', mayReplace: true });
    expect((await store.inspect('report:2'))?.costMs).toBe(300);
  });

  test('go with their key, and pass to no other of its name', async () => {
    const { url, client } = await ownValkey(program);
    const { store } = await openStore(url);
    const keys = ['deleted', 'lost', 'replaced', 'retyped'];
    await store.setMany([...keys.map((key) => ({ key, value: 'v', costMs: 400 })), { key: 'plain', value: 'v' }]);
    await client.del('lost', 'retyped');
    await client.sadd('retyped', 'member');
    await store.del(['deleted']);
    await store.get('lost');
    await store.setMany(['deleted', 'lost'].map((key) => ({ key, value: 'v' })));
    await store.run('rename', { key: 'plain', newKey: 'replaced', mayReplace: true });
    for (const key of keys) expect(await store.inspect(key)).toMatchObject({ key, costMs: null });
  });

  test('of a large batch all count, and all reach another node', async () => {
    const { url } = await ownValkey(program);
    const [writer, reader] = await Promise.all([openStore(url), openStore(url)]);
    for (const node of [writer, reader]) await node.pass(200);
    const keys = Array.from({ length: 5000 }, (_, key) => `key:${key}`);
    await writer.store.getMany(keys);
    await writer.store.setMany(keys.map((key) => ({ key, value: 'v', costMs: 1 })));
    expect((await writer.store.stats()).missCostMs).toBeGreaterThan(4990);
    await passUntil(reader, async () => expect((await reader.store.inspect('key:4999'))?.costMs).toBe(1));
  });

  test('add up on all nodes, when one claims, another refills and a third reads', async () => {
    const { url } = await ownValkey(program);
    const nodes = await Promise.all([openStore(url), openStore(url), openStore(url)]);
    const [claimer, writer, reader] = nodes;
    for (const node of nodes) await node.pass(200);
    const { lease } = await claimer.store.claim('user:1', CLAIM);
    await writer.store.set('user:1', 'v', { lease, costMs: 2.5 });
    await passUntil(reader, async () => expect((await reader.store.inspect('user:1'))?.costMs).toBe(2.5));
    await reader.store.getMany(['user:1', 'user:1']);

    for (const node of nodes) {
      await passUntil(node, async () => {
        expect(await node.store.stats()).toMatchObject({ savedMs: 5, missCostMs: 2.5 });
        // A prefix's figures are whole numbers.
        expect((await node.store.survey()).families.ranked).toMatchObject([
          { prefix: 'user:', hits: 2, savedMs: 5, missCostMs: 3 },
        ]);
      });
    }
  });

  test('go with a flush, on every node', async () => {
    const { url } = await ownValkey(program);
    const nodes = await Promise.all([openStore(url), openStore(url)]);
    const [{ store }, other] = nodes;
    await store.set('report', 'v', { costMs: 400 });
    await passUntil(other, async () => expect((await other.store.inspect('report'))?.costMs).toBe(400));
    await store.flush();
    await store.set('report', 'v');
    for (const node of nodes) {
      await passUntil(node, async () => expect(await node.store.inspect('report')).toMatchObject({ costMs: null }));
    }
  });

  test('reach a node that starts later', async () => {
    const { url } = await ownValkey(program);
    const { store, pass } = await openStore(url);
    const keys = Array.from({ length: 5000 }, (_, key) => `key:${key}`);
    await store.setMany(keys.map((key) => ({ key, value: 'v', costMs: 2 })));
    // Its own reports of them are over by then.
    await pass(1000);
    const late = await openStore(url);
    await passUntil(late, async () => {
      const { savedMs } = await late.store.stats();
      await late.store.getMany(keys);
      expect((await late.store.stats()).savedMs - savedMs).toBe(10_000);
    });
  });

  test('are not taken from a token', async () => {
    const { store } = await openStore((await ownValkey(program)).url);
    await store.get('cart');
    await store.run('set', { key: 'cart', value: 'v', costMs: 900 }, { isToken: true });
    expect((await store.inspect('cart'))?.costMs).toBeNull();
    expect(await store.stats()).toMatchObject({ missCostMs: 0 });
  });
});
