import { CacheError } from '@ebbcache/commands';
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
  if (isPostgresUrl(url)) return url;
  throw new Error(
    'EBB_DATABASE_URL must look like postgresql://user:password@host:5432/name, with any of % / ? # @ in the password percent-encoded. Without it, SQLite is used.',
  );
}

/** A password that is badly escaped spills into the parts after the host, which messages show. Its @ gives it away. */
function isPostgresUrl(text: string): boolean {
  if (!/^postgres(ql)?:\/\//i.test(text) || !URL.canParse(text) || /#|%(?![\da-f]{2})/i.test(text)) return false;
  const { pathname, search } = new URL(text);
  return !`${pathname}${search}`.includes('@');
}
