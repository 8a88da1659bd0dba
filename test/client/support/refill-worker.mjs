// Calls getOrSet 50 times at once. Its `compute` says that it has begun, and ends when a line comes on standard input.
import { once } from 'node:events';
import { createClient } from 'ebbcache/client';

const { URL: url, TOKEN: token, LEASE_MS: leaseMs } = process.env;
const cache = createClient({ url, token, timeoutMs: 60_000 });

async function compute() {
  console.log('computing');
  await once(process.stdin, 'data');
  process.stdin.destroy();
  return { by: process.pid };
}

const calls = Array.from({ length: 50 }, () => cache.getOrSet('report', compute, { leaseMs: Number(leaseMs) }));
// Writes run in order, so this ends after every call has made its claim.
await cache.incr('workers');
console.log(JSON.stringify(await Promise.all(calls)));
