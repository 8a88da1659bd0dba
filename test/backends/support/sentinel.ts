import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'iovalkey';
import { onTestFinished } from 'vitest';
import { freePort, launch, printed, scratchDirectory } from '../../support/process';

/** One Sentinel that monitors a test's own primary as "cache", and needs no other to fail it over. */
export async function startSentinel(program: string, primaryPort: number, passwords: { own: string; data: string }) {
  const scratch = scratchDirectory();
  const port = await freePort();
  const file = join(scratch.path, 'sentinel.conf');
  const lines = [
    ...['bind 127.0.0.1', `port ${port}`, `dir "${scratch.path}"`, `requirepass ${passwords.own}`],
    `sentinel monitor cache 127.0.0.1 ${primaryPort} 1`,
    `sentinel auth-pass cache ${passwords.data}`,
    'sentinel down-after-milliseconds cache 1500',
    'sentinel failover-timeout cache 5000',
  ];
  writeFileSync(file, lines.join('\n'));
  const running = launch(program, [file, '--sentinel']);
  await printed(running, /\+monitor/);
  const client = new Redis({ host: '127.0.0.1', port, password: passwords.own, retryStrategy: () => null });
  client.on('error', () => {});
  async function stop(): Promise<void> {
    client.disconnect();
    running.child.kill('SIGKILL');
    await running.exited;
    scratch.remove();
  }
  onTestFinished(stop);
  return { port, client, stop };
}
