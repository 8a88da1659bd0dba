import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCommand } from '../../../test/support/process';
import { serveInProcess } from './support/in-process';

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
    stderr: expect.stringMatching(/^error: "Not a name" cannot name a namespace: .*\n$/),
  });
});
