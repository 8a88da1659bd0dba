import { setImmediate } from 'node:timers/promises';
import type { Sliced } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { TestRuntime } from '../../store/test/support/test-runtime';
import { FairScheduler } from '../src/fair-scheduler';
import { Share } from '../src/share';

/** What a look at the network takes. */
const POLL_MS = 0.05;

function setUp() {
  const runtime = new TestRuntime();
  const faults: unknown[] = [];
  const scheduler = new FairScheduler(runtime, (fault) => faults.push(fault));

  function* work(steps: number, stepMs: number, onDone = () => {}): Sliced<void> {
    for (let step = 0; step < steps; step++) {
      if (step > 0) yield;
      runtime.spend(stepMs);
    }
    onDone();
  }

  /** A client that sends its next request when it has the last one's answer, on each of its connections. */
  function client(shareOf: () => Share, connections: number, steps: number, stepMs: number) {
    let idle = connections;
    let sentAtMs = 0;
    const figures = { usedMs: 0, longestWaitMs: 0, poll };
    function poll() {
      for (let ready = idle; ready > 0; ready--) {
        idle--;
        const onDone = () => {
          idle++;
          figures.usedMs += steps * stepMs;
          figures.longestWaitMs = Math.max(figures.longestWaitMs, runtime.monotonicMs() - sentAtMs);
          sentAtMs = runtime.monotonicMs();
        };
        scheduler.run(shareOf(), work(steps, stepMs, onDone));
      }
    }
    return figures;
  }

  async function runFor(spanMs: number, ...clients: { poll(): void }[]) {
    for (const endMs = runtime.monotonicMs() + spanMs; runtime.monotonicMs() < endMs; await setImmediate()) {
      runtime.spend(POLL_MS);
      for (const { poll } of clients) poll();
    }
  }
  return { runtime, scheduler, faults, work, client, runFor };
}

const always = (share: Share) => () => share;

test('a task within its share runs at once, and a long one makes way after a slice', async () => {
  const { runtime, scheduler, work, runFor } = setUp();
  const done: string[] = [];
  scheduler.run(
    new Share(),
    work(1, 0.1, () => done.push('quick')),
  );
  scheduler.run(
    new Share(),
    work(100, 1, () => done.push('long')),
  );
  expect([done, runtime.monotonicMs()]).toEqual([['quick'], 2.1]);
  await runFor(110);
  expect(done).toEqual(['quick', 'long']);
});

test('a credential has all the time that nobody else wants', async () => {
  const { client, runFor } = setUp();
  const alone = client(always(new Share()), 4, 10, 1);
  await runFor(1000, alone);
  expect(alone.usedMs).toBeGreaterThan(900);
});

const tokens = new Share();
test.each<[string, () => Share, number, number, number]>([
  ['long requests', always(new Share()), 1, 100, 1],
  ['requests that are just short of a slice', always(new Share()), 1, 1, 1.9],
  ['many connections', always(new Share()), 200, 1, 1],
  ['steps that cannot be sliced', always(new Share()), 10, 1, 20],
  ['a new token for each request', () => new Share(tokens), 200, 1, 1],
])('beside %s, a client that waits for each answer keeps half its speed', async (...[, shareOf, ...load]) => {
  const speedBeside = async (isAlone: boolean) => {
    const { client, runFor } = setUp();
    const light = client(always(new Share()), 1, 1, 0.02);
    await runFor(500, light, ...(isAlone ? [] : [client(shareOf, ...load)]));
    return light;
  };
  const [alone, beside] = [await speedBeside(true), await speedBeside(false)];
  expect(beside.usedMs / alone.usedMs).toBeGreaterThan(0.5);
  expect(beside.longestWaitMs).toBeLessThan(load[2] + 8);
});

test('so does a token beside another of the same API key', async () => {
  const { client, runFor } = setUp();
  const group = new Share();
  const light = client(always(new Share(group)), 1, 1, 0.02);
  await runFor(500, light, client(always(new Share(group)), 10, 100, 1));
  expect(light.usedMs / 0.02).toBeGreaterThan((0.5 * 500) / (POLL_MS + 0.02));
});

test('two busy credentials get a third of the time or more each, whatever their requests cost', async () => {
  const { client, runFor } = setUp();
  const [many, few] = [client(always(new Share()), 500, 1, 0.1), client(always(new Share()), 2, 4, 5)];
  await runFor(2000, many, few);
  expect(Math.min(many.usedMs, few.usedMs) / (many.usedMs + few.usedMs)).toBeGreaterThan(1 / 3);
});

test('a credential that had the server to itself is not shut out by a newcomer', async () => {
  const { client, runFor } = setUp();
  const busy = client(always(new Share()), 1, 1, 1);
  await runFor(2000, busy);
  await runFor(500, busy, client(always(new Share()), 1, 1000, 1));
  expect(busy.longestWaitMs).toBeLessThan(20);
});

test("a credential's quick requests do not wait for its own long ones", async () => {
  const { client, runFor } = setUp();
  const share = always(new Share());
  const quick = client(share, 1, 1, 0.02);
  await runFor(500, quick, client(share, 5, 1000, 1));
  expect([quick.usedMs > 0, quick.longestWaitMs < 20]).toEqual([true, true]);
});

test('a task gets what its promise gives or throws, and a fault is reported', async () => {
  const { scheduler, faults } = setUp();
  const fault = new Error('a fault');
  function* waiting(promise: Promise<unknown>): Sliced<unknown> {
    return yield promise;
  }
  expect(await scheduler.finish(new Share(), waiting(Promise.resolve(1)))).toBe(1);
  await expect(scheduler.finish(new Share(), waiting(Promise.reject(fault)))).rejects.toBe(fault);
  scheduler.run(new Share(), waiting(Promise.reject(fault)) as Sliced<void>);
  await setImmediate();
  expect(faults).toEqual([fault]);
});
