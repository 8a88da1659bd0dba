import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { launch, printed, type Running } from '../support/process';
import { eventually } from '../support/websocket';
import { clientOf, times, useServer } from './support/clients';

const WORKER = fileURLToPath(new URL('support/refill-worker.mjs', import.meta.url));
const server = useServer();

function startWorker(leaseMs = 600_000): Running {
  const env = { URL: `${server().url}/graphql`, TOKEN: server().token, LEASE_MS: String(leaseMs) };
  const worker = launch(process.execPath, [WORKER], env);
  onTestFinished(() => void worker.child.kill());
  return worker;
}

const computesOf = (worker: Running): number => worker.stdout().split('computing').length - 1;

/** Lets the one worker that computes finish, once all have asked, and checks that every call got its value. */
async function expectOneCompute(workers: Running[], workersInAll: number): Promise<void> {
  await eventually(async () => expect(await clientOf(server()).get('workers')).toBe(String(workersInAll)));
  const holder = await Promise.any(workers.map((worker) => printed(worker, /computing/).then(() => worker)));
  holder.child.stdin?.write('\n');

  expect(await Promise.all(workers.map(({ exited }) => exited))).toEqual(times(workers.length, () => 0));
  expect(workers.map(computesOf)).toEqual(workers.map((worker) => (worker === holder ? 1 : 0)));
  expect(workers.map((worker) => worker.stderr()).join('')).toBe('');
  const values = workers.flatMap((worker) => JSON.parse(worker.stdout().replace('computing', '')));
  expect(values).toEqual(times(200, () => ({ by: holder.child.pid })));
}

test('200 calls from four processes compute once', async () => {
  await expectOneCompute(
    times(4, () => startWorker()),
    4,
  );
});

test('when the holder dies, exactly one of 200 calls takes over', async () => {
  const doomed = startWorker(5000);
  await printed(doomed, /computing/);
  await eventually(async () => expect(await clientOf(server()).get('workers')).toBe('1'));
  const others = times(4, () => startWorker());
  doomed.child.kill('SIGKILL');

  await expectOneCompute(others, 5);
});
