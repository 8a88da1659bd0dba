import { CacheError } from '@ebbcache/commands';
import { parsePostgresUrl } from '@ebbcache/control/postgres-url';
import type { BackendAddress } from '@ebbcache/store';
import { parseBackends } from './parse-backends';

// These hold passwords. So they are no flags, which other users of a machine can list and a refusal would echo.

export function readBackends(): Map<string, BackendAddress> {
  try {
    return parseBackends(process.env.EBB_BACKENDS ?? '');
  } catch (error) {
    throw error instanceof CacheError ? new Error(`EBB_BACKENDS: ${error.message}`) : error;
  }
}

export function readDatabaseUrl(): string | undefined {
  const url = process.env.EBB_DATABASE_URL?.trim();
  if (!url) return undefined;
  if (parsePostgresUrl(url)) return url;
  throw new Error(
    'EBB_DATABASE_URL must look like postgresql://user:password@host:5432/name, with any of % / ? # @ in the password percent-encoded. Without it, SQLite is used.',
  );
}
