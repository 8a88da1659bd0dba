import { expect, test } from 'vitest';
import { SerialByName } from '../src/serial-by-name';

test('only so many tasks wait for one name, which holds up no other', async () => {
  const queues = new SerialByName('changes to this namespace');
  const done = async () => 'done';
  const waiting = Array.from({ length: 1000 }, () => queues.run('busy', done));
  const [refused, other] = [queues.run('busy', done), queues.run('other', done)];

  await expect(refused).rejects.toMatchObject({ code: 'RATE_LIMITED' });
  expect(await other).toBe('done');
  await Promise.all(waiting);
  expect(await queues.run('busy', done)).toBe('done');
});
