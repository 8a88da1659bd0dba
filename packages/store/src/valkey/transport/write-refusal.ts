import { BackendReplyError } from '../errors';
import { asNothing, type Words } from './call';
import type { Connection } from './connection';
import type { Info } from './info';
import type { Router } from './router';

/** It counts as a write, and writes nothing. */
const EMPTY_WRITE: Words = ['EVAL', '#!lua flags=allow-oom\nreturn 0', 0];

/** Fails with the cause if the key's primary refuses writes. */
export async function assertTakesWrites(router: Router, key: string): Promise<void> {
  await router.onPrimary(key, EMPTY_WRITE, asNothing);
}

/** INFO shows a fault, but not whether the node is set to stop writes for it. So where it shows one, a write is tried. */
export async function whyWritesAreRefused(connection: Connection, info: Info): Promise<string | undefined> {
  const hasLogFailed = info.text('aof_last_write_status') === 'err';
  const hasSaveFailed = info.text('rdb_last_bgsave_status') === 'err';
  const needsReplicas = info.text('min_slaves_good_slaves') !== '';
  if (info.text('role') !== 'master' || !(hasLogFailed || hasSaveFailed || needsReplicas)) return undefined;
  const reply = await connection.ask(EMPTY_WRITE, asNothing).catch((error: Error) => {
    if (error instanceof BackendReplyError) return error.reply;
    throw error;
  });
  if (reply?.startsWith('NOREPLICAS')) return 'it has fewer replicas in step than its min-replicas-to-write';
  if (!reply?.startsWith('MISCONF')) return undefined;
  if (hasLogFailed) return 'it cannot write its append-only file. Its log has the cause';
  return 'its last BGSAVE failed. Its log has the cause. Mend that, or turn off stop-writes-on-bgsave-error';
}
