import { describe, expect, test, vi } from 'vitest';
import { StoredBytes } from '../../../packages/api/src/execution/stored-bytes';
import { codesOf, subscribeOverSse } from '../../../test/support/http';
import { connectClient, eventually, openSignedInSocket } from '../../../test/support/websocket';
import { asAdmin } from './access/support';
import { type InProcess, serveInProcess } from './support/in-process';

const FOLLOW = 'subscription { entries(keys: ["a", "b"]) { key value } }';

describe.each([
  { transport: 'WebSocket', subscribe: (server: InProcess, query: string) => connectClient(server).subscribe(query) },
  { transport: 'SSE', subscribe: subscribeOverSse },
])('over $transport', ({ subscribe }) => {
  async function follow(server: InProcess, query = FOLLOW) {
    const answers = subscribe(server, query);
    const next = async () => (await answers.next()).value;
    return { answers, next, entries: async () => (await next()).data.entries };
  }

  test('all keys come at once, and then those that change', async () => {
    const server = await serveInProcess();
    await server.send('mutation { set(key: "a", value: "1", tags: ["t"]) }');
    const { entries } = await follow(server);
    expect(await entries()).toEqual([
      { key: 'a', value: '1' },
      { key: 'b', value: null },
    ]);
    for (const [mutation, key, value] of [
      ['incr(key: "b")', 'b', '1'],
      ['expire(key: "b", ttl: 60)', 'b', '1'],
      ['invalidate(tags: ["t"])', 'a', null],
      ['del(keys: ["b"])', 'b', null],
    ]) {
      await server.send(`mutation { other: incr(key: "other") ${mutation} }`);
      expect(await entries()).toEqual([{ key, value }]);
    }
  });

  test.each(['LAZY', 'SAMPLED', 'TIMER'])('a key is reported gone at its deadline, with %s expiry', async (mode) => {
    const server = await serveInProcess();
    const { errors } = await server.send(`mutation {
      configureNamespace(name: "default", config: { expiry: ${mode} }) { id }
      set(key: "a", value: "1", ttlMs: 500)
    }`);
    expect(errors).toBeUndefined();
    const { entries } = await follow(server);
    await entries();
    server.runtime.advance(501);
    expect(await entries()).toEqual([{ key: 'a', value: null }]);
  });

  test('deleting the namespace ends it with an error', async () => {
    const server = await serveInProcess();
    const { answers, next } = await follow(server);
    await next();
    await server.namespaces.delete('default');
    expect(codesOf(await next())).toEqual(['NAMESPACE_NOT_FOUND']);
    expect((await answers.next()).done).toBe(true);
  });

  test('bytes that are not text fail alone, and the subscription goes on', async () => {
    const server = await serveInProcess();
    await server.send('mutation { set(key: "a", value: "/w==", encoding: BASE64) set2: set(key: "b", value: "2") }');
    const { next, entries } = await follow(server);
    const first = await next();
    expect([codesOf(first), first.data.entries[1].value]).toEqual([['WRONG_TYPE'], '2']);
    server.store.set('a', 'text');
    expect(await entries()).toEqual([{ key: 'a', value: 'text' }]);
  });
});

test('a reader that stalls is given few of many writes, and ends on the last', async () => {
  const server = await serveInProcess();
  const reader = await openSignedInSocket(server);
  reader.start(1, FOLLOW);
  await reader.received('next');
  reader.socket.pause();
  const writes = 200;
  for (let n = 1; n <= writes; n++) {
    server.store.set('a', `${'v'.repeat(1_000_000)}${n}`);
    await server.send('{ __typename }');
  }
  reader.socket.resume();
  await eventually(() => expect(reader.messages.at(-1).payload.data.entries[0].value.slice(-3)).toBe('200'));
  expect(reader.messages.length).toBeLessThan(writes / 4);
});

test('a value is encoded once, whatever its readers select', async () => {
  const server = await serveInProcess();
  const reader = await openSignedInSocket(server);
  for (let id = 0; id < 50; id++) reader.start(id, `subscription { entries(keys: "a") { v${id % 25}: value } }`);
  await reader.received('next', 50);
  const parts = vi.spyOn(StoredBytes.prototype, 'parts');
  server.store.set('a', '"'.repeat(100_000));
  const answers = (await reader.received('next', 100)).slice(50);
  expect(new Set(answers.flatMap(({ payload }) => Object.values(payload.data.entries[0])))).toEqual(
    new Set(['"'.repeat(100_000)]),
  );
  expect(parts).toHaveBeenCalledTimes(1);
  parts.mockRestore();
});

test("it ends with the reader's token", async () => {
  const server = await serveInProcess();
  const answers = (await asAdmin(server).withToken([{}], 1)).overSse(FOLLOW);
  await answers.next();
  server.runtime.advance(1000);
  server.store.set('a', 'secret');
  const rest = [];
  for await (const answer of answers) rest.push(answer);
  expect([rest.flatMap((answer) => codesOf(answer) ?? []), JSON.stringify(rest).includes('secret')]).toEqual([
    ['UNAUTHENTICATED'],
    false,
  ]);
});
