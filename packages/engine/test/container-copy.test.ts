import { expect, test } from 'vitest';
import { seededRandom } from '../src';
import { openContainer } from '../src/containers/apply-edit';
import { CONTAINER_TYPES, containerTraffic } from './support/container-traffic';
import { range, setUp, type TestEngine } from './support/harness';

const LAST_EDIT_STEP = 12;

function restored(records: Buffer) {
  const { engine } = setUp();
  engine.records.replay(records);
  return engine;
}

test.each(CONTAINER_TYPES)('an image follows the edits of a %s that it is copying', (type) => {
  const { engine } = setUp();
  const { fill, edit, below, ordered } = containerTraffic(engine, type, seededRandom(5));
  function stateOf({ keyspace }: TestEngine, key: string) {
    const slot = keyspace.find(key);
    if (slot < 0) return 'missing';
    const { container } = openContainer(keyspace, slot, type);
    const members = [...container.read(0, container.size)].map((member) => member.map(String));
    return `${keyspace.deadlineOf(slot)} ${ordered(members)}`;
  }
  for (const round of range(0, 4)) {
    engine.flush();
    for (const key of ['other', 'k']) fill(key);
    const buffer = engine.records.newBuffer();
    const image = engine.records.startImage(buffer, 'keys');
    const stop = engine.keyspace.observers.add(image);
    let steps = 0;
    do {
      steps++;
      // The key that is being copied moves to another slot.
      if (steps === 2 && round % 2 === 1) engine.del(['other']);
      else if (steps === 3) engine.expire('k', { ttl: 100 + round });
      else if (steps === 5 && round === 2 && type === 'LIST') engine.trim('k', { start: 3000, stop: 3100 });
      else if (steps > 1 && steps <= LAST_EDIT_STEP) edit(below(5) === 0 ? 'other' : 'k');
    } while (image.step());
    stop();
    expect(steps).toBeGreaterThan(4);
    const copy = restored(buffer.contents());
    for (const key of ['k', 'other']) expect(stateOf(copy, key) === stateOf(engine, key)).toBe(true);
  }
});

test.each<[string, (engine: TestEngine) => unknown, string | null]>([
  ['set', (engine) => engine.set('k', 'v'), 'v'],
  ['deleted', (engine) => engine.del(['k']), null],
  ['flushed', (engine) => engine.flush(), null],
])('no part stays of a container that is %s while it is copied', (_how, change, value) => {
  const { engine } = setUp();
  containerTraffic(engine, 'SET', seededRandom(1)).fill('k');
  const buffer = engine.records.newBuffer();
  const image = engine.records.startImage(buffer, 'keys');
  engine.keyspace.observers.add(image);
  image.step();
  change(engine);
  while (image.step());
  expect(restored(buffer.contents()).get('k')).toBe(value);
});

test('a queue that is written faster than it is copied does not keep the image going', () => {
  const { engine } = setUp();
  const items = range(0, 5000).map(String);
  engine.push('k', 'right', items);
  const image = engine.records.startImage(engine.records.newBuffer(), 'keys');
  engine.keyspace.observers.add(image);
  for (let steps = 0; image.step(); steps++) {
    expect(steps).toBeLessThan(10);
    engine.push('k', 'right', items);
    engine.trim('k', { start: 5000, stop: -1 });
  }
});
