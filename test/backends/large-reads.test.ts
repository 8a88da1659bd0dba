import { type Caller, type CommandName, INTERNAL_CALLER, runToEnd } from '@ebbcache/commands';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import type { TestStore } from '../../packages/store/test/support/contract/driver';
import { describeWith } from '../support/requirements';
import { startValkey, type TestValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { fill, names, replyOf } from './support/reads';
import { callsOf, openStore, ownValkey, PATIENT } from './support/stores';

const COUNT = 30_000;
const LONG = 'é'.repeat(200_000);
const READS = [
  ['hgetall', 'HASH'],
  ['smembers', 'SET'],
  ['zrange', 'ZSET'],
  ['lrange', 'LIST'],
] as const;

const namesIn = (members: (string | [string])[]): string[] =>
  members.map((member) => (typeof member === 'string' ? member : member[0]));

/** Reads the key "k", with an edit after each reply. The first reply is the small try, and the second the first page. */
async function readWhile(
  store: TestStore,
  name: CommandName,
  edit: (replies: number) => unknown,
  args = {},
  caller: Partial<Caller> = {},
) {
  const work = store.sliced(name, { key: 'k', ...args }, caller);
  let replies = 0;
  let step = work.next();
  while (!step.done) {
    const reply = await step.value;
    if (step.value) await edit(++replies);
    step = work.next(reply);
  }
  return namesIn(step.value);
}

describeWith('large reads on a backend', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  let valkey: TestValkey;
  let store: TestStore;
  beforeAll(async () => {
    valkey = await startValkey(program);
  });
  beforeEach(async () => {
    await valkey.client.flushall();
    ({ store } = await openStore(valkey.url));
  });
  afterAll(() => valkey?.stop());

  async function lookupsOf(counted: TestStore, commands: () => unknown): Promise<[hits: number, misses: number]> {
    const before = await counted.stats();
    await commands();
    const after = await counted.stats();
    return [after.hits - before.hits, after.misses - before.misses];
  }

  test.each(READS)('%s of 10,000 members and 1 MiB is atomic', async (name, type) => {
    const members = names(10_000, 104);
    if (type === 'LIST') await store.push('k', 'right', members);
    else
      await store.putMembers(
        'k',
        type,
        members.map((member) => [member, type === 'ZSET' ? 1 : '']),
      );
    const read = await readWhile(store, name, (replies) => replies === 2 && valkey.client.del('k'));
    expect(read.sort()).toEqual(members);
  });

  test.each(READS)('%s in pages is one hit, and gives back what it held', async (name, type) => {
    await fill(valkey, 'k', type, COUNT);
    let heldCount = 0;
    const hold = () => {
      heldCount++;
      return () => void heldCount--;
    };
    const read = async () =>
      expect((await readWhile(store, name, () => {}, {}, { hold })).sort()).toEqual(names(COUNT));
    expect([await lookupsOf(store, read), heldCount]).toEqual([[1, 0], 0]);
  });

  test.each(READS)('%s of a key that goes meanwhile gives no part of it', async (name, type) => {
    await fill(valkey, 'k', type, COUNT);
    const read = async () =>
      expect(await readWhile(store, name, (replies) => replies === 3 && valkey.client.del('k'))).toEqual([]);
    expect(await lookupsOf(store, read)).toEqual([1, 0]);
  });

  test.each(READS.slice(1))('%s reads long members among short ones', async (name, type) => {
    const members = names(3000).map((member, n) => (n % 300 === 299 ? member + LONG : member));
    if (type === 'LIST') await store.push('k', 'right', members);
    else
      await store.putMembers(
        'k',
        type,
        members.map((member) => [member, type === 'ZSET' ? 1 : '']),
      );
    expect(
      namesIn(await store.run(name, { key: 'k' }))
        .sort()
        .join() === members.join(),
    ).toBe(true);
  });

  test.each(READS.slice(0, 2))('%s gives each lasting member once while its table shrinks', async (name, type) => {
    await fill(valkey, 'k', type, 4 * COUNT);
    const all = names(4 * COUNT);
    const lasting = all.splice(0, 8000);
    const read = await readWhile(store, name, async (replies) => {
      while (replies === 3 && all.length > 0) await store.removeMembers('k', type as 'SET', all.splice(0, 10_000));
    });
    const distinct = new Set(read);
    expect([distinct.size, lasting.every((member) => distinct.has(member))]).toEqual([read.length, true]);
  });

  test.each([false, true])('zrange goes on after a member that is gone, and repeats none (rev: %s)', async (rev) => {
    await fill(valkey, 'k', 'ZSET', COUNT);
    const all = rev ? names(COUNT).reverse() : names(COUNT);
    const edit = async (replies: number) => {
      if (replies !== 2) return;
      await valkey.client.zrem('k', all.slice(1, 10_500));
      await valkey.client.zadd('k', rev ? '-inf' : '+inf', all[0]);
    };
    expect(await readWhile(store, 'zrange', edit, { rev })).toEqual(all);
  });

  test('zrange goes on among equal scores, by bytes, and keeps to its range', async () => {
    const all = names(COUNT).map((name, n) => `${['B', 'a', 'é'][Math.floor((3 * n) / COUNT)]}${name}`);
    await valkey.client.zadd('k', ...all.flatMap((name) => [0.1, name]));
    const edit = (replies: number) => replies > 1 && valkey.client.zpopmin('k');
    expect(await readWhile(store, 'zrange', edit, { start: 5, stop: 25_000 })).toEqual(all.slice(5, 25_001));
  });

  test.each(['lpush', 'rpush', 'lpop'] as const)('lrange is not disturbed by %s', async (command) => {
    await fill(valkey, 'k', 'LIST', COUNT);
    const edit = (replies: number) => replies > 1 && store.run(command, { key: 'k', values: ['new'] });
    expect(await readWhile(store, 'lrange', edit)).toEqual(names(COUNT));
  });

  test('lrange starts again if the list shifts, at no further charge, and gives up if it keeps shifting', async () => {
    await fill(valkey, 'k', 'LIST', COUNT);
    const rotate = () => valkey.client.lmove('k', 'k', 'LEFT', 'RIGHT');
    const [first, ...rest] = names(COUNT);
    const reply = replyOf(COUNT * 10);
    expect(await readWhile(store, 'lrange', (replies) => replies === 4 && rotate(), {}, { reply })).toEqual([
      ...rest,
      first,
    ]);
    await expect(readWhile(store, 'lrange', rotate)).rejects.toMatchObject({ code: 'RATE_LIMITED' });
  });

  test('a read stops when its caller has left', async () => {
    await fill(valkey, 'k', 'LIST', 4 * COUNT);
    const caller = { ...INTERNAL_CALLER, hasLeft: false };
    const before = await callsOf(valkey, 'llen');
    const reply = { roomBytes: Number.POSITIVE_INFINITY, reserve: () => void Object.assign(caller, { hasLeft: true }) };
    const reading = runToEnd(
      store.execute('lrange', { key: 'k', start: 0, stop: -1 }, Object.assign(caller, { reply })),
    );
    await Promise.allSettled([reading]);
    expect((await callsOf(valkey, 'llen')) - before).toBeLessThan(3);
  });

  test('long text comes as bytes of its own, just as they are stored', async () => {
    await valkey.client.mset('k', 'v'.repeat(5000), 'theirs', Buffer.alloc(2000, 0xff));
    const get = async (key: string) => (await store.execute('get', { key }, INTERNAL_CALLER)) as Buffer;
    expect([(await get('k')).buffer.byteLength, await get('theirs')]).toEqual([5000, Buffer.alloc(2000, 0xff)]);
  });

  test.each([
    ['may', []],
    ['may not', ['--user', 'default', 'on', 'nopass', '~*', '+@all', '-memory']],
  ])('each command is one hit or miss where it %s use MEMORY USAGE', async (_name, args) => {
    const own = (await openStore((await ownValkey(program, args)).url)).store;
    await own.setMany([
      { key: 'long', value: LONG },
      { key: 'empty', value: '' },
    ]);
    await own.putMembers('hash', 'HASH', [
      ['long', LONG],
      ['empty', ''],
    ]);
    const hget = (key: string, field: string) => own.run('hget', { key, field });
    const cases: [() => unknown, unknown, number, number][] = [
      [() => own.get('long'), LONG, 1, 0],
      [() => own.get('empty'), '', 1, 0],
      [() => own.get('none'), null, 0, 1],
      [() => own.get('hash').catch(({ code }: { code: string }) => code), 'WRONG_TYPE', 1, 0],
      [() => own.entry('long'), { value: LONG, expiresAtMs: null }, 1, 0],
      [() => own.getMany(['empty', 'long', 'none', 'hash']), ['', LONG, null, null], 3, 1],
      [() => own.claim('long', {}), { value: LONG, lease: null }, 1, 0],
      [() => hget('hash', 'long'), LONG, 1, 0],
      [() => hget('hash', 'empty'), '', 1, 0],
      [() => hget('hash', 'none'), null, 1, 0],
      [() => hget('none', 'none'), null, 0, 1],
      [
        () =>
          own
            .run('hgetall', { key: 'hash' })
            .then(namesIn)
            .then((read: string[]) => read.sort()),
        ['empty', 'long'],
        1,
        0,
      ],
      [() => own.run('zrange', { key: 'none' }), [], 0, 1],
      [() => own.push('list', 'left', [LONG]), 1, 0, 0],
      [() => own.pop('list', 'left'), LONG, 0, 0],
      [() => own.pop('hash', 'left').catch(({ code }: { code: string }) => code), 'WRONG_TYPE', 0, 0],
    ];
    for (const [command, result, ...lookups] of cases) {
      expect(await lookupsOf(own, async () => expect(await command()).toEqual(result)), String(command)).toEqual(
        lookups,
      );
    }
  });

  test('gets that share a script each have their own outcome, and keep their place among writes', async () => {
    await store.set('long', LONG);
    await store.push('list', 'left', ['a']);
    const together = () => Promise.allSettled(['k', 'long', 'list'].map(store.get));
    expect(await together()).toMatchObject([{ value: null }, { value: LONG }, { reason: { code: 'WRONG_TYPE' } }]);
    expect(await lookupsOf(store, together)).toEqual([2, 1]);
    const fresh = (await openStore(valkey.url)).store;
    const inOrder = [fresh.get('k'), fresh.set('k', 'v'), fresh.get('k'), fresh.flush(), fresh.get('k')];
    expect(await Promise.all(inOrder)).toEqual([null, true, 'v', undefined, null]);
  });

  test('a peek, and a value that ends a wait, count no hit', async () => {
    await fill(valkey, 'hash', 'HASH', 1000);
    const { lease } = await store.claim('k', {});
    const waiting = store.claim('k', { waitMs: 20_000 }, PATIENT);
    const commands = async () => {
      await store.set('k', LONG, { lease });
      await Promise.all([waiting, store.peek('k', 10), store.peek('hash', 500)]);
    };
    expect(await lookupsOf(store, commands)).toEqual([0, 0]);
  });

  test.each([
    ['plain', 'v'.repeat(5000), 5000],
    ['wide', '語'.repeat(5000), 15_000],
    ['escaped', 'a"\\\0\x1f'.repeat(1000), 25_000],
    ['short', '\0\0', 12],
  ])('a pop takes an item that is %s only if the reply can carry it', async (_name, item, bytes) => {
    await store.push('k', 'left', [item]);
    await expect(store.pop('k', 'right', replyOf(bytes - 1))).rejects.toMatchObject({ code: 'TOO_LARGE' });
    expect([await store.pop('k', 'right', replyOf(bytes)), await store.exists('k')]).toEqual([item, false]);
  });

  test('a setMany of more than a connection holds is sent in rounds, between which others are served', async () => {
    const value = 'v'.repeat(8 * 2 ** 20);
    const writing = store.setMany(Array.from({ length: 20 }, (_, n) => ({ key: `k${n}`, value })));
    expect(await store.exists('k19')).toBe(false);
    expect(await writing).toEqual(Array(20).fill(true));
  });
});
