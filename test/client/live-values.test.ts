import type { Client, LiveEntry } from 'ebbcache/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eventually } from '../support/websocket';
import { layCable } from './support/cable';
import { clientOf, times, useServer } from './support/clients';

const server = useServer();

function follow(cache: Client, keys: string[]) {
  const latest: Record<string, LiveEntry> = {};
  const onError = vi.fn();
  const onEntries = (entries: LiveEntry[]) => {
    for (const entry of entries) latest[entry.key] = entry;
  };
  onTestFinished(cache.watchEntries(keys, onEntries, { onError }));
  return { onError, shows: (expected: object) => eventually(() => expect(latest).toMatchObject(expected)) };
}

test('it gives the present values, and ends on the latest across a lost connection', async () => {
  const [cable, writer] = [await layCable(server()), clientOf(server())];
  await writer.set('a', '\ufeffé');
  const { shows, onError } = follow(clientOf(cable), ['a', 'n']);
  await shows({ a: { value: '\ufeffé', expiresAt: null }, n: { value: null, bytes: null } });
  await Promise.all(times(200, () => writer.incr('n')));
  await shows({ n: { value: '200' } });

  cable.setFault('cut');
  await eventually(() =>
    expect(onError).toHaveBeenCalledWith(expect.objectContaining({ code: 'NETWORK_ERROR' }), true),
  );
  await Promise.all([writer.del('a'), writer.incr('n')]);
  cable.setFault(undefined);
  await shows({ a: { value: null }, n: { value: '201' } });
});

test('a key that is not text comes as bytes, and disturbs no other', async () => {
  const cache = clientOf(server());
  const bytes = new Uint8Array([0xff]);
  await Promise.all([cache.set('image', bytes), cache.sadd('set', 'a')]);
  const { shows, onError } = follow(cache, ['image', 'set', 'text']);
  await shows({ image: { value: null, bytes }, set: { value: null, bytes: null } });
  await Promise.all([cache.set('text', ''), cache.set('image', 'none')]);
  await shows({ text: { value: '' }, image: { value: 'none' } });
  expect(onError).not.toHaveBeenCalled();
});

test('with no keys it ends, and says why', async () => {
  const { onError } = follow(clientOf(server()), []);
  await eventually(() => expect(onError.mock.calls).toMatchObject([[{ code: 'BAD_USER_INPUT' }, false]]));
});
