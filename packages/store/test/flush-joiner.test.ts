import { expect, test } from 'vitest';
import { FlushJoiner } from '../src/valkey/events/flush-joiner';
import { TestRuntime } from './support/test-runtime';

const [A, B] = [{}, {}];

function setUp() {
  const told: string[] = [];
  const runtime = new TestRuntime();
  const joiner = new FlushJoiner(
    { event: (kind, key) => told.push(key ?? kind), gap: () => told.push('gap') },
    runtime,
  );
  joiner.flushed(A, 'first', 2);
  return { told, runtime, joiner };
}

test("each event lands on its own side of a Cluster's flush", () => {
  const { told, runtime, joiner } = setUp();
  joiner.event(A, 'WRITTEN', 'after');
  joiner.event(B, 'WRITTEN', 'before');
  joiner.flushed(B, 'first', 2);
  expect([told, runtime.pendingTimers]).toEqual([['before', 'FLUSHED', 'after'], 0]);
});

test.each<[string, (context: ReturnType<typeof setUp>) => void]>([
  ['stays partial', ({ runtime }) => runtime.advance(2000)],
  ['meets another', ({ joiner }) => joiner.flushed(B, 'second', 2)],
  [
    'holds too much back',
    ({ joiner }) => Array.from({ length: 129 }, () => joiner.event(A, 'WRITTEN', 'k'.repeat(8192))),
  ],
])('a flush that %s is a gap', (_name, happen) => {
  const context = setUp();
  happen(context);
  context.joiner.event(A, 'WRITTEN', 'later');
  expect(context.told).toEqual(['gap', 'later']);
});
