import { type ArgsOf, type Feed, type KeyEventBatch, runToEnd } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import type { NamespaceSettings } from '../src';
import { LINGER_MS } from '../src/events/event-log';
import { machine } from './support/embedded';

async function setUp(settings: Partial<NamespaceSettings> = {}) {
  const { open, runtime, settled } = machine();
  let opened = await open({ hz: 1, ...settings });
  async function watch(filter: Partial<ArgsOf<'keyEvents'>> = {}) {
    const reader: Feed<KeyEventBatch> = opened.store.run('keyEvents', filter);
    const next = async () => (await settled(runToEnd(reader.next()))) as KeyEventBatch;
    return { reader, next, first: await next() };
  }
  function write(count: number, keyLength = 1) {
    for (let n = 0; n < count; n++) opened.store.set(String(n).padEnd(keyLength), '');
  }
  const restart = async () => {
    await opened.close();
    opened = await open();
  };
  return { store: opened.store, runtime, settled, watch, write, restart };
}

const summary = ({ events }: KeyEventBatch) => events.map(({ kind, key }) => `${kind} ${key}`);

test('events say which key went how, in order', async () => {
  const { store, runtime, settled, watch } = await setUp({ maxmemory: 16_384 });
  const { first, next } = await watch();
  expect(first).toMatchObject({ events: [], gap: false });
  const batch = next();
  store.set('big', 'v'.repeat(10_000));
  store.set('bigger', 'v'.repeat(11_000), { tags: ['t'] });
  store.invalidate(['t']);
  store.push('list', 'left', ['a']);
  store.pop('list', 'left');
  store.set('brief', 'v', { ttlMs: 1 });
  store.set('brief', 'held back', { when: 'NX' });
  runtime.spend(2);
  store.get('brief');
  await settled(store.flush());
  expect(summary(await batch)).toEqual([
    ...['WRITTEN big', 'EVICTED big', 'WRITTEN bigger', 'INVALIDATED bigger', 'WRITTEN list', 'DELETED list'],
    ...['WRITTEN brief', 'EXPIRED brief', 'FLUSHED null'],
  ]);
});

test('a pattern and kinds filter them, and a flush concerns every pattern', async () => {
  const { store, settled, watch } = await setUp();
  const { next } = await watch({ pattern: 'a*', kinds: ['DELETED', 'FLUSHED'] });
  for (const key of ['a', 'b']) store.set(key, '');
  store.del(['a', 'b']);
  await settled(store.flush());
  expect(summary(await next())).toEqual(['DELETED a', 'FLUSHED null']);
});

test('a reader that comes back gets what it missed, once', async () => {
  const { store, runtime, watch } = await setUp();
  const { reader, next } = await watch();
  store.set('seen', '');
  const { cursor } = await next();
  reader.close();
  store.set('missed', '');
  runtime.advance(LINGER_MS - 1);
  const resumed = await watch({ after: cursor });
  expect(resumed.first).toEqual({ events: [], cursor, gap: false });
  expect(summary(await resumed.next())).toEqual(['WRITTEN missed']);
});

test.each<[string, boolean, (context: Awaited<ReturnType<typeof setUp>>) => unknown]>([
  ['10,000 events', false, ({ write }) => write(10_000)],
  ['10,001 events', true, ({ write }) => write(10_001)],
  ['over 1 MiB of events', true, ({ write }) => write(140, 8000)],
  ['a long time with no reader', true, ({ runtime }) => runtime.advance(LINGER_MS)],
  ['a restart', true, ({ restart }) => restart()],
])('resuming after %s: gap is %s', async (_name, gap, event) => {
  const context = await setUp();
  const { reader, first } = await context.watch();
  reader.close();
  await event(context);
  expect((await context.watch({ after: first.cursor })).first.gap).toBe(gap);
});

test('a reader that falls behind is told, even if its filter passes nothing, and then goes on', async () => {
  const { store, watch, write } = await setUp();
  const { next } = await watch({ pattern: 'rare' });
  write(10_001);
  expect(await next()).toMatchObject({ events: [], gap: true });
  store.set('rare', '');
  expect(await next()).toMatchObject({ events: [{ key: 'rare' }], gap: false });
});

test("a quiet reader's cursor stays good on a busy namespace", async () => {
  const { runtime, settled, watch, write } = await setUp();
  const { reader, first } = await watch({ pattern: 'rare' });
  let { cursor } = first;
  const reading = (async () => {
    for (let batch = await runToEnd(reader.next()); batch; batch = await runToEnd(reader.next())) cursor = batch.cursor;
  })();
  for (let round = 0; round < 30; round++) {
    write(1000);
    runtime.advance(1);
    await settled(undefined);
  }
  reader.close();
  await reading;
  expect((await watch({ after: cursor })).first.gap).toBe(false);
});

test('a bad cursor is refused, and leaves nothing recording for good', async () => {
  const { runtime, watch } = await setUp();
  const timersBefore = runtime.pendingTimers;
  await expect(watch({ after: 'nonsense' })).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  expect(runtime.pendingTimers).toBe(timersBefore + 1);
});

test('a dear match is cut into steps, and events that pass meanwhile are a gap', async () => {
  const { store, watch, write } = await setUp();
  const { reader, next } = await watch({ pattern: `*${'a'.repeat(400)}b` });
  store.set(`${'a'.repeat(8000)}b`, '');
  const reading = reader.next();
  expect(reading.next()).toEqual({ done: false, value: undefined });
  write(10_001);
  expect(runToEnd(reading)).toMatchObject({ events: [{ kind: 'WRITTEN' }], gap: false });
  expect(await next()).toMatchObject({ events: [], gap: true });
});

test('an event wakes a crowd of readers, and closing gives each a last batch with a gap', async () => {
  const { store, settled, watch, restart } = await setUp();
  const readers = await Promise.all(Array.from({ length: 600 }, () => watch()));
  const nextOfAll = () => Promise.all(readers.map(({ reader }) => runToEnd(reader.next())));
  const woken = nextOfAll();
  store.set('k', '');
  expect(await settled(woken)).toMatchObject(Array(600).fill({ events: [{ key: 'k' }] }));
  const last = nextOfAll();
  await restart();
  expect(await last).toMatchObject(Array(600).fill({ gap: true }));
  expect(await nextOfAll()).toEqual(Array(600).fill(undefined));
});
