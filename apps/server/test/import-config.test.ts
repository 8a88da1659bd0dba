import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCommand } from '../../../test/support/process';
import { assertNamespaceName } from '../src/import-config/namespace-name';
import { serveInProcess } from './support/in-process';

const CREATE = 'mutation ($name: String!) { createNamespace(name: $name) { name } }';

function refusalOf(name: string): string | undefined {
  try {
    assertNamespaceName(name);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

test("the command's rule for a name is the server's", async () => {
  const server = await serveInProcess();
  for (const name of [
    'a',
    '7.a_b-c',
    'a'.repeat(64),
    'a'.repeat(65),
    'a'.repeat(99),
    '',
    '-a',
    '.a',
    'A',
    'é',
    'a\n',
  ]) {
    expect(refusalOf(name), name).toBe((await server.send(CREATE, { name })).errors?.[0].message);
  }
});

test('a dry run refuses a name that a real run would', async () => {
  const server = await serveInProcess();
  const folder = mkdtempSync(join(tmpdir(), 'ebbcache-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'redis.conf');
  writeFileSync(file, 'hz 20');
  const args = ['import-config', file, '--namespace', 'Not a name', '--dry-run', '--url', server.url];
  expect(await runCommand(args, { EBB_ADMIN_TOKEN: server.token })).toEqual({
    code: 1,
    stdout: '',
    stderr: `error: ${refusalOf('Not a name')}\n`,
  });
});
