import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '@ebbcache/engine';
import { expect, test } from 'vitest';
import { launch, REPOSITORY } from '../support/process';
import { describeWith } from '../support/requirements';
import { LossyWorker, WrongAnswer } from './lossy-worker';

test('the model catches a cache that ignores deletes', async () => {
  const values = new Map<string, string>();
  async function send(query: string, { key, value }: { key?: string; value?: string }) {
    if (query.includes('set(')) values.set(key as string, value as string);
    return query.startsWith('query') ? (values.get(key as string) ?? null) : Number(/incr|rpush/.test(query));
  }
  const worker = new LossyWorker(send, 'any', '', seededRandom(1));
  const run = async () => {
    for (let step = 0; step < 5000; step++) await worker.step();
  };
  await expect(run()).rejects.toBeInstanceOf(WrongAnswer);
});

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
    expect(running.stdout()).toMatch(/^No wrong answer in 15 s: [1-9].* [1-9]\d* kills/);
  });
});
