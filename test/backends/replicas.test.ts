import { expect, test } from 'vitest';
import { describeWith } from '../support/requirements';
import { eventually, inStep, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { startProxy } from './support/proxy';
import { callsOf, configOf, openStore, ownValkey } from './support/stores';

const PRIMARY = ['--repl-diskless-sync-delay', '0'];
const replicaOf = (port: number) => ['--replicaof', '127.0.0.1', String(port)];

describeWith('replicas', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  test("return no expired key while the primary's delete is held up", async () => {
    const primary = await ownValkey(program, [...PRIMARY, '--enable-debug-command', 'local']);
    const link = await startProxy(primary.port);
    const replica = await ownValkey(program, replicaOf(link.port));
    await inStep(replica);
    const { store } = await openStore(`${primary.url}?readFrom=replicas`);
    // The primary removes nothing until the link is held, however long that takes.
    await primary.client.call('DEBUG', 'SET-ACTIVE-EXPIRE', 0);
    await store.set('brief', 'v', { ttlMs: 100 });
    await store.push('list', 'left', ['a']);
    await store.expire('list', { ttlMs: 100 });
    await store.set('lasting', 'old');
    await eventually('the replica has every write', () => replica.client.get('lasting'));
    link.hold();
    await primary.client.call('DEBUG', 'SET-ACTIVE-EXPIRE', 1);
    await store.set('lasting', 'new');
    await eventually('the primary has removed both', async () => (await primary.client.dbsize()) === 1);
    const { misses } = await store.stats();
    const rangeReads = await callsOf(primary, 'getrange');

    expect([await store.get('brief'), await store.getMany(['brief']), await store.exists('brief')]).toEqual([
      null,
      [null],
      false,
    ]);
    expect([await store.entry('brief'), await store.pttl('brief')]).toEqual([{ value: null, expiresAtMs: null }, -2]);
    expect(await store.readMembers('list', 'LIST', { start: 0, stop: -1 })).toEqual([]);
    expect([await replica.client.dbsize(), await callsOf(primary, 'get')]).toEqual([3, 0]);
    expect(await callsOf(primary, 'getrange')).toBe(rangeReads);
    // The staleness that remains, which a claim does not share.
    expect([await store.get('lasting'), (await store.claim('lasting', { leaseMs: 1, waitMs: 0 })).value]).toEqual([
      'old',
      'new',
    ]);
    expect(await store.stats()).toMatchObject({ keys: 1, expiredKeys: 2, misses: misses + 6 });
    link.release();
    await eventually('the deletes arrive', async () => (await replica.client.dbsize()) === 1);
  });

  test('show nothing of an invalidated value while they lag', async () => {
    const primary = await ownValkey(program, PRIMARY);
    const link = await startProxy(primary.port);
    const replica = await ownValkey(program, replicaOf(link.port));
    await inStep(replica);
    const { store } = await openStore(`${primary.url}?readFrom=replicas`);
    await store.set('k', 'old', { tags: ['t'], ttl: 100 });
    await eventually('the replica has the value', () => replica.client.exists('k'));
    link.hold();
    await store.invalidate(['t']);
    const key = 'k';
    expect([await store.get(key), await store.exists(key), await store.ttl(key)]).toEqual([null, false, -2]);
    expect(await store.run('strlen', { key })).toBe(0);
    expect(await store.run('getrange', { key, start: 0, stop: -1 })).toBe('');
    expect([await replica.client.exists(key), await callsOf(replica, 'strlen')]).toEqual([1, 2]);

    await store.set(key, 'new', { tags: ['t'] });
    const reads = async () => store.stats().then(({ hits, misses }) => hits + misses);
    const readsBefore = await reads();
    expect([await store.get(key), await store.exists(key)]).toEqual([null, false]);
    expect((await reads()) - readsBefore).toBe(2);
  });

  test('get the settings when they join, and leave the reads to the primary while they are down', async () => {
    const primary = await ownValkey(program, PRIMARY);
    const { store } = await openStore(`${primary.url}?readFrom=replicas`, { samples: 9 });
    await store.set('k', 'v');
    const replica = await ownValkey(program, replicaOf(primary.port));
    await eventually('it has the setting', async () => (await configOf(replica, 'maxmemory-samples')) === '9');
    await eventually(
      'it serves reads',
      async () => (await store.get('k')) === 'v' && (await callsOf(replica, 'getrange')) > 0,
    );
    await replica.kill();
    await eventually('the primary serves reads', () => store.get('k'));
    expect(store.status().state).toBe('READY');
  });

  test('that announce the address of an unrelated server get it neither settings nor reads', async () => {
    const [primary, unrelated] = [await ownValkey(program, PRIMARY), await ownValkey(program)];
    await inStep(
      await ownValkey(program, [...replicaOf(primary.port), '--replica-announce-port', `${unrelated.port}`]),
    );
    const { store } = await openStore(`${primary.url}?readFrom=replicas`);
    await store.set('k', 'v');
    expect([await store.get('k'), await configOf(unrelated, 'maxmemory')]).toEqual(['v', '0']);
  });
});
