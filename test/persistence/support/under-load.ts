import { expect } from 'vitest';
import type { TestServer } from '../../support/server';
import { eventually } from '../../support/websocket';

/** Runs each task over and over until the server is killed, which must be the only thing that fails one. */
export function underLoad(server: TestServer, tasks: (() => Promise<unknown>)[]) {
  const counts = tasks.map(() => 0);
  const loops = tasks.map(async (task, index) => {
    try {
      for (; ; counts[index]++) await task();
    } catch (error) {
      // A broken connection is a TypeError. An error in an answer is not.
      if (!server.child.killed || !(error instanceof TypeError)) throw error;
    }
  });
  const ended = Promise.all(loops);
  const until = (condition: () => boolean): Promise<unknown> =>
    Promise.race([ended, eventually(() => expect(condition()).toBe(true))]);
  return { counts, ended, until };
}
