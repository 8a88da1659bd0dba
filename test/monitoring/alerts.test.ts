import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { REPOSITORY, scratchDirectory } from '../support/process';
import { describeWith, findProgram } from '../support/requirements';
import { startServer } from '../support/server';

const RULES = join(REPOSITORY, 'monitoring/alerts.yml');
const MIB = 1024 * 1024;

/** A counter's rate a second, or a gauge's value. */
const HEALTHY = {
  hits_total: 95,
  misses_total: 5,
  evicted_keys_total: 99,
  expired_keys_total: 499,
  rejected_writes_total: 0,
  used_memory_bytes: 100 * MIB,
  maxmemory_bytes: 100 * MIB,
  reserved_memory_bytes: 110 * MIB,
  namespace_ready: 1,
  server_reserved_memory_bytes: 1,
  server_memory_ceiling_bytes: 2,
};

const CASES: [change: object, firing?: string, severity?: string, policy?: string][] = [
  [{}],
  [{ hits_total: 0, misses_total: 0 }],
  [{ evicted_keys_total: 101 }, 'HighEvictionRate', 'warning'],
  [{ evicted_keys_total: 1001 }, 'HighEvictionRate', 'critical'],
  [{ expired_keys_total: 501 }, 'HighExpiryRate', 'warning'],
  [{ expired_keys_total: 5001 }, 'HighExpiryRate', 'critical'],
  [{ misses_total: 15 }, 'LowHitRate', 'warning'],
  [{ misses_total: 25 }, 'LowHitRate', 'critical'],
  [{ maxmemory_bytes: 0 }, 'NoMemoryLimit', 'warning'],
  [{}, 'LowHeadroom', 'warning', 'NOEVICTION'],
  [{ rejected_writes_total: 1 }, 'WritesRejected', 'critical'],
  [{ reserved_memory_bytes: 151 * MIB }, 'Fragmentation', 'warning'],
  [{ namespace_ready: 0 }, 'NamespaceNotReady', 'critical'],
  [{ server_reserved_memory_bytes: 2 }, 'NearMemoryCeiling', 'warning'],
];

function ruleTest([change, firing, severity, policy = 'ALLKEYS_LRU']: (typeof CASES)[number]) {
  const series = Object.entries({ ...HEALTHY, ...change }).map(([name, value]) => ({
    series: `ebbcache_${name}{namespace="shop"}`,
    values: name.endsWith('_total') ? `0+${60 * value}x70` : `${value}+0x70`,
  }));
  const expected = firing ? [{ labels: `{alertname="Ebbcache${firing}",severity="${severity}"}`, value: 1 }] : [];
  return {
    interval: '1m',
    input_series: [
      ...series,
      { series: `ebbcache_policy_info{namespace="shop",policy="${policy}"}`, values: '1+0x70' },
    ],
    promql_expr_test: [
      { expr: 'count by (alertname, severity) (ALERTS{alertstate="firing"})', eval_time: '70m', exp_samples: expected },
    ],
  };
}

describeWith('promtool', findProgram('promtool'), 'promtool is not on PATH.', (promtool) => {
  function complaints(args: string[], input?: string): string {
    const { status, stdout, stderr } = spawnSync(promtool, args, { input, encoding: 'utf8' });
    return status === 0 ? '' : `${status}: ${stdout}${stderr}`;
  }

  test('each alert fires past its threshold, and none on a healthy or idle namespace', () => {
    const scratch = scratchDirectory();
    onTestFinished(scratch.remove);
    const file = join(scratch.path, 'tests.json');
    writeFileSync(file, JSON.stringify({ rule_files: [RULES], tests: CASES.map(ruleTest) }));
    expect([complaints(['check', 'rules', RULES]), complaints(['test', 'rules', file])]).toEqual(['', '']);
  });

  test("a real server's metrics are well formed, and have every name that the rules and the manual use", async () => {
    const server = await startServer();
    onTestFinished(async () => void (await server.stop()));
    const text = await (await fetch(`${server.url}/metrics`, { headers: server.headers })).text();
    expect(complaints(['check', 'metrics'], text)).toBe('');
    const namesIn = (source: string) => new Set(source.match(/\bebbcache_\w+/g));
    const served = new Set([...text.matchAll(/^# TYPE (ebbcache_\w+)/gm)].map(([, name]) => name));
    expect([...namesIn(readFileSync(RULES, 'utf8'))].filter((name) => !served.has(name))).toEqual([]);
    expect(namesIn(readFileSync(join(REPOSITORY, 'docs/monitoring.md'), 'utf8'))).toEqual(served);
  });
});
