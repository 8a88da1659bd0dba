import { CacheError } from '@ebbcache/commands';
import { expect, test } from 'vitest';
import { Quota } from '../../../packages/dispatch/src/quota';
import type { BodyReader } from '../src/http/exchange';
import { readJsonBody } from '../src/http/params';

// The parser can still hand over chunks after a connection has closed, when no end is left to wait for.
test.each([
  { when: 'before', isOver: false },
  { when: 'after', isOver: true },
])('a large chunk that comes $when the end of its exchange holds nothing in transit afterwards', ({ isOver }) => {
  const transit = new Quota(2 ** 30, undefined, () => new CacheError('RATE_LIMITED', 'Full.'));
  const endListeners: (() => void)[] = [];
  const exchange = {
    request: { headers: { 'content-type': 'application/json' } },
    isOver,
    onEnd: (listener: () => void) => isOver || endListeners.push(listener),
    readBody: (reader: BodyReader) => reader.onChunk(Buffer.alloc(2 ** 20)),
  };
  readJsonBody(exchange as never, 2 ** 24, transit, expect.unreachable as never, expect.unreachable as never);
  expect(transit.used > 0).toBe(!isOver);
  for (const listener of endListeners) listener();
  expect(transit.used).toBe(0);
});
