import { inspectBackend } from '@ebbcache/store';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../support/process';
import { describeWith } from '../support/requirements';
import { eventually, inStep, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { startProxy } from './support/proxy';
import { startSentinel } from './support/sentinel';
import { hostAt, openStore, ownValkey, ready } from './support/stores';

const PASSWORDS = { own: 'watch+secret', data: 'data-secret' };
const LOGIN = `redis://:${PASSWORDS.data}@127.0.0.1`;
const GROUP = `sentinel=cache&sentinelPassword=${PASSWORDS.own}`;

describeWith('a failover', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  async function startPair() {
    const args = ['--requirepass', PASSWORDS.data, '--masterauth', PASSWORDS.data, '--repl-diskless-sync-delay', '0'];
    const start = (...more: string[]) =>
      ownValkey(program, [...args, ...more], undefined, { password: PASSWORDS.data });
    const first = await start();
    const second = await start('--replicaof', '127.0.0.1', String(first.port));
    await inStep(second);
    return { first, second };
  }

  test('behind one address is followed once that is repointed, and reads go on meanwhile', async () => {
    const { first, second } = await startPair();
    const address = await startProxy(first.port);
    const { store, logged } = await openStore(`${LOGIN}:${address.port}`);
    await store.set('k', 'before');
    await first.client.call('FAILOVER');
    await expect.poll(() => store.status().message).toContain('a replica in place of a primary');
    await expect(store.set('k', 'refused')).rejects.toThrow('READONLY');
    expect(await store.get('k')).toBe('before');

    address.repoint(second.port);
    await eventually('writes resume', () => store.set('k', 'after'));
    expect([await second.client.get('k'), store.status().state]).toEqual(['after', 'READY']);
    expect(logged.at(-1)).toContain('has a new primary');
  });

  test('by Sentinel is followed, and the new primary serves on without it or with one that is behind', async () => {
    const { first, second } = await startPair();
    const sentinel = await startSentinel(program, first.port, PASSWORDS);
    const spare = await startProxy(await freePort());
    const url = `${LOGIN}:${spare.port}/1?${GROUP}&seed=127.0.0.1:${sentinel.port}`;
    const { store, logged } = await openStore(url, { samples: 9 });
    await store.set('k', 'before');
    await second.client.select(1);
    await eventually('the replica has it', () => second.client.get('k'));
    await eventually('the Sentinel knows the replica', async () =>
      String(await sentinel.client.call('SENTINEL', 'REPLICAS', 'cache')).includes('master-link-status,ok'),
    );
    await first.kill();
    await eventually('writes resume', () => store.set('n', 'after'));
    expect(await store.get('k')).toBe('before');
    // A Sentinel closes the connections of the replica that it promotes.
    const promoted = second.client.duplicate({ db: 1 });
    onTestFinished(() => promoted.disconnect());
    expect([await promoted.get('n'), await promoted.config('GET', 'maxmemory-samples')]).toEqual([
      'after',
      ['maxmemory-samples', '9'],
    ]);

    await sentinel.stop();
    await first.restart();
    const behind = await startSentinel(program, first.port, PASSWORDS);
    spare.repoint(behind.port);
    await eventually('it has been asked twice', async () => {
      const clients = String(await behind.client.call('CLIENT', 'LIST'));
      return /age=[2-9].*cmd=sentinel\|get-master/.test(clients);
    });
    await ready(store);
    expect(await store.get('n')).toBe('after');
    expect(logged.join()).not.toContain('secret');
  });

  test("names what is wrong with a Sentinel's URL", async () => {
    const { first } = await startPair();
    const { port } = await startSentinel(program, first.port, PASSWORDS);
    for (const [url, cause] of [
      [`redis://:${PASSWORDS.own}@127.0.0.1:${port}`, 'it is a Sentinel, so its URL needs ?sentinel=NAME'],
      [`${LOGIN}:${port}?sentinel=cache`, 'the URL needs sentinelPassword'],
      [`${LOGIN}:${port}?${GROUP.replace('cache', 'other')}`, 'asked for "other", a Sentinel answers "ERR No such'],
      [`${LOGIN}:${first.port}?sentinel=cache&sentinelPassword=${PASSWORDS.data}`, 'it is no Sentinel'],
      [`redis://:wrong@127.0.0.1:${port}?${GROUP}`, 'it refuses the user or the password'],
    ]) {
      await expect(inspectBackend(hostAt(url))).rejects.toThrow(cause);
    }
  });
});
