import { DEFAULT_SETTINGS } from '@ebbcache/store';
import { expect, test } from 'vitest';
import { type Namespaces, Recorder } from '../src';
import { SHARED_SCOPE } from '../src/history/points';
import { Namespace } from '../src/namespace';
import { open, scratch } from './database/support';
import { openNamespaces } from './open-namespaces';

const ROW = { id: 'shared', name: 'shared', settings: {}, version: 0, backend: 'big', nodeId: null };

test('a node that joins within a minute does not cut that minute short', async () => {
  const database = await open(scratch());
  const { namespaces, runtime } = await openNamespaces();
  // It stands for the backend, whose counters every node sees.
  const { store } = namespaces.get('default');
  const recorders: Recorder[] = [];

  async function join(nodeId: string): Promise<void> {
    const namespace = new Namespace(ROW, DEFAULT_SETTINGS, store, runtime);
    await namespace.noteStats(runtime.nowMs());
    const node = { stores: { nodeId }, all: () => [namespace], list: () => [namespace] } as unknown as Namespaces;
    // The older node's answers come later, so it loses every race.
    const isOlder = recorders.length === 0;
    const readRecordedUntil = async (scope: string) => {
      const untilMs = await database.readRecordedUntil(scope);
      if (isOlder) await recorders[1]?.idle();
      return untilMs;
    };
    recorders.push(new Recorder(node, { ...database, readRecordedUntil }, runtime, console));
    recorders.at(-1)?.start();
  }

  runtime.advance(60_000 - (runtime.nowMs() % 60_000));
  await join('older');
  for (let second = 0; second < 185; second++) {
    if (second === 100) await join('newer');
    store.get('absent');
    runtime.advance(1000);
    await Promise.all(recorders.map((recorder) => recorder.idle()));
  }

  const { points } = await database.readHistory(SHARED_SCOPE, ROW.id, 60, { fromMs: 0, toMs: 2 ** 50 });
  expect(points.map(({ misses }) => misses)).toEqual([60, 60, 60]);
});
