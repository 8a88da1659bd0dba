import { expect, test } from 'vitest';
import { Scheduler } from '../src';
import { TestRuntime } from './support/test-runtime';

const repeat = (scheduler: Scheduler, hz: number, step: () => boolean) =>
  scheduler.repeat(hz, { steps: [step], isDue: () => true });

test('endless work of many namespaces gets a quarter of the time, shared evenly, in slices of a millisecond', () => {
  const runtime = new TestRuntime();
  const scheduler = new Scheduler(runtime);
  const spentMs = [0, 0, 0];
  let slice = { startMs: 0, endMs: 0 };
  let longestSliceMs = 0;
  for (const [index, hz] of [10, 10, 500].entries()) {
    repeat(scheduler, hz, () => {
      if (runtime.monotonicMs() > slice.endMs) slice = { startMs: runtime.monotonicMs(), endMs: 0 };
      runtime.spend(1 / 16);
      slice.endMs = runtime.monotonicMs();
      longestSliceMs = Math.max(longestSliceMs, slice.endMs - slice.startMs);
      spentMs[index] += 1 / 16;
      return true;
    });
  }
  runtime.advance(12_000);
  expect(spentMs[0] + spentMs[1] + spentMs[2]).toBeLessThanOrEqual(3001);
  for (const ms of spentMs) expect(ms).toBeGreaterThan(980);
  expect(longestSliceMs).toBe(1);
});

test('namespaces that tick alike share one timer, which goes with the last of them', () => {
  const runtime = new TestRuntime();
  const scheduler = new Scheduler(runtime);
  let steps = 0;
  const stops = Array.from({ length: 100 }, () => repeat(scheduler, 10, () => ++steps < 0));
  runtime.advance(1000);
  expect([steps, runtime.pendingTimers]).toEqual([1000, 1]);
  for (const stop of stops) stop();
  runtime.advance(1000);
  expect([steps, runtime.pendingTimers]).toEqual([1000, 0]);
});
