import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCommand } from '../support/process';
import { startServer, type TestServer } from '../support/server';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
  await server.data(
    'mutation { createNamespace(name: "shop", config: { maxmemory: "16kb", policy: NOEVICTION }) { id } }',
  );
});
afterAll(() => server.stop());

const scrape = (token?: string) =>
  fetch(`${server.url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
const doctor = (...args: string[]) =>
  runCommand(['doctor', '--url', server.url, ...args], { EBB_ADMIN_TOKEN: server.token });

test('/metrics has the counters, the latency, the event loop and the RSS', async () => {
  await server.data('mutation { set(key: "a", value: "1") }');
  await server.data('{ getMany(keys: ["a", "a", "b"]) }');
  const response = await scrape(server.token);
  expect(response.headers.get('content-type')).toMatch(/^text\/plain; version=0\.0\.4/);
  expect((await response.text()).split('\n')).toEqual(
    expect.arrayContaining([
      'ebbcache_hits_total{namespace="default"} 2',
      'ebbcache_misses_total{namespace="default"} 1',
      'ebbcache_maxmemory_bytes{namespace="shop"} 16384',
      'ebbcache_policy_info{namespace="shop",policy="NOEVICTION"} 1',
      'ebbcache_request_duration_seconds_count 3',
      expect.stringMatching(/^ebbcache_event_loop_delay_seconds\{percentile="99"\} [\d.e-]+$/),
      expect.stringMatching(/^process_resident_memory_bytes \d{8,}$/),
    ]),
  );
});

test('it takes a credential, and shows a key only its own namespaces', async () => {
  const { createApiKey, createToken } = await server.data(
    'mutation { createApiKey(name: "k", access: READ, namespaces: ["shop"]) { secret } createToken(grants: [{}]) { token } }',
  );
  const refused = await Promise.all([undefined, 'wrong', createToken.token].map(scrape));
  expect(refused.map(({ status }) => status)).toEqual([401, 401, 403]);
  const text = await (await scrape(createApiKey.secret)).text();
  expect(text).toContain('ebbcache_keys{namespace="shop"} 0');
  expect(text).not.toMatch(/default|process_|request_duration/);
});

test('doctor prints the findings, with no key obeyed by the terminal, and exits with 2 on a critical one', async () => {
  expect(await doctor()).toEqual({ code: 0, stdout: 'default: healthy\nshop: healthy\n', stderr: '' });
  const write = 'mutation ($key: String!, $value: String!) { set(namespace: "shop", key: $key, value: $value) }';
  await server.data(write, { key: '\u009b2Jbig', value: 'v'.repeat(10_000) });
  expect(await doctor()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/WARNING BIG_KEY\n.*"\\u\{9b\}2Jbig"/),
  });
  await server.send(write, { key: 'more', value: 'v'.repeat(10_000) });
  expect(await doctor()).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(
      /shop:\n {2}CRITICAL WRITES_REJECTED\n.*1 write was refused.*\n {4}Suggested: maxmemory 32kb\n/,
    ),
  });
  const [{ advice }] = JSON.parse((await doctor('--json', '--namespace', 'shop')).stdout);
  expect(advice[0].suggested).toEqual({ maxmemory: 32_768 });
  expect((await doctor('--namespace', 'default')).code).toBe(0);
  expect(await doctor('--namespace', 'none')).toMatchObject({
    code: 1,
    stderr: 'error: There is no namespace "none".\n',
  });
});
