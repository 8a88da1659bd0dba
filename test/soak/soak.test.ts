import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '@ebbcache/engine';
import { expect, onTestFinished, test, vi } from 'vitest';
import { launch, REPOSITORY } from '../support/process';
import { describeWith } from '../support/requirements';
import { LossyWorker, WrongAnswer } from './lossy-worker';
import type { Operation, Value } from './operations';

/** Works a cache that does as the operations say, but for the writes of one command, which it only answers. */
async function workCacheThatIgnores(command: string): Promise<void> {
  // Its keys never expire, so no time may pass.
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const values = new Map<unknown, Value | undefined>();
  function answer({ redis = [], apply }: Operation): unknown {
    const [name, key] = redis;
    const { answer, value } = apply(values.get(key));
    const isEmpty = value === null || (typeof value === 'object' && Object.keys(value).length === 0);
    if (value !== undefined && name !== command) values.set(key, isEmpty ? undefined : value);
    return answer;
  }
  const worker = new LossyWorker([{ protocol: 'redis', send: async (sent) => sent.map(answer) }], '', seededRandom(1));
  for (let step = 0; step < 10_000; step++) await worker.step();
}

test.each(['DEL', 'SET', 'INCR', 'LPOP', 'HDEL', 'ZINCRBY'])('the model catches a cache that ignores %s', (command) =>
  expect(workCacheThatIgnores(command)).rejects.toBeInstanceOf(WrongAnswer),
);

test('the model passes one that ignores nothing', () => workCacheThatIgnores(''));

describeWith('the soak', existsSync('/proc/self/fd') || undefined, 'it needs Linux.', () => {
  // So short a run says nothing of what stays flat.
  test('a short run finds no wrong answer, across kills', async () => {
    const running = launch(process.execPath, [
      '--import',
      'tsx',
      join(REPOSITORY, 'test/soak/main.ts'),
      '--seconds',
      '15',
    ]);
    await running.exited;
    expect(running.stderr()).toBe('');
    expect(running.stdout()).toMatch(/^No wrong answer in 15 s: [1-9].* [1-9]\d* kills/m);
  });
});
