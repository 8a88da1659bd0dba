import { expect } from 'vitest';
import type { Answer } from '../../support/server';

type Send = (query: string) => Promise<Answer>;

const KEYS_PER_WRITER = 20;

/**
 * Each writer waits for one answer before its next write, which sets a string, pushes onto its list and counts, as one
 * atomic operation or as three commands. So what must be stored follows from how many were answered.
 */
export function startWriters(send: Send, writerCount = 6) {
  const answered = Array<number>(writerCount).fill(0);
  const errors: unknown[] = [];
  let isStopped = false;

  async function write(writer: number): Promise<void> {
    for (let count = 1; !isStopped; count++) {
      const answer = await send(`mutation ${writer % 2 === 0 ? '@atomic' : ''} {
        set(key: "w${writer}:${count % KEYS_PER_WRITER}", value: "${count}")
        rpush(key: "w${writer}:log", values: ["${count}"])
        hincrby(key: "counts", field: "w${writer}", by: 1)
      }`).catch(() => undefined);
      if (!answer) return;
      const { rpush, hincrby } = answer.data ?? {};
      if (answer.errors || rpush !== count || hincrby !== count) return void errors.push({ count, answer });
      answered[writer] = count;
    }
  }
  const writing = Promise.all(answered.map((_, writer) => write(writer)));

  return {
    fewestAnswered: () => Math.min(...answered),
    /** `unanswered`: how many writes of each writer may have been applied without an answer. */
    async expectAllStored(read: Send, unanswered = 0): Promise<void> {
      isStopped = true;
      await writing;
      expect(errors).toEqual([]);
      for (const [writer, count] of answered.entries()) {
        const counts = Array.from({ length: count }, (_, index) => String(index + 1));
        const latest = counts.slice(unanswered - KEYS_PER_WRITER);
        const keys = latest.map((value) => `w${writer}:${Number(value) % KEYS_PER_WRITER}`);
        const { data } = await read(`{
          getMany(keys: ${JSON.stringify(keys)}) lrange(key: "w${writer}:log") hget(key: "counts", field: "w${writer}")
        }`);
        expect([data.getMany, data.lrange.slice(0, count)]).toEqual([latest, counts]);
        for (const stored of [data.lrange.length, Number(data.hget)]) expect(stored - count).toBeOneOf([0, unanswered]);
      }
    },
  };
}
