import { expect, test } from 'vitest';
import { TurnsByName } from '../src/turns-by-name';

test('only so many tasks wait for one name, which holds up no other', async () => {
  const turns = new TurnsByName();
  const done = async () => 'done';
  const waiting = Array.from({ length: 1000 }, () => turns.run('busy', done));
  const [refused, other] = [turns.run('busy', done), turns.run('other', done)];

  await expect(refused).rejects.toMatchObject({ code: 'RATE_LIMITED' });
  expect(await other).toBe('done');
  await Promise.all(waiting);
  expect(await turns.run('busy', done)).toBe('done');
});
