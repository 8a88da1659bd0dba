import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface AdminToken {
  value: string;
  /** Undefined if the token is EBB_ADMIN_TOKEN, which must never be printed. */
  file: string | undefined;
}

const OWNER_ONLY = 0o600;
const HEADER_SAFE = /^[\x21-\x7e]{1,1024}$/;

const tokenFile = (dataDir: string): string => join(dataDir, 'admin-token');

/** EBB_ADMIN_TOKEN, or else the one in the data directory, if there is one. */
export function findAdminToken(dataDir: string): AdminToken | undefined {
  const fromEnvironment = process.env.EBB_ADMIN_TOKEN;
  if (fromEnvironment !== undefined) return { value: checked(fromEnvironment, 'EBB_ADMIN_TOKEN'), file: undefined };
  const file = tokenFile(dataDir);
  return existsSync(file) ? { value: checked(readFileSync(file, 'utf8'), file), file } : undefined;
}

export function ensureAdminToken(dataDir: string): AdminToken {
  const found = findAdminToken(dataDir);
  // A copy or a restore may have opened the file to others.
  if (found?.file && statSync(found.file).mode & 0o077) chmodSync(found.file, OWNER_ONLY);
  if (found) return found;
  const file = tokenFile(dataDir);
  const value = `ebb_${randomBytes(24).toString('base64url')}`;
  // Renamed into place, so that a crash leaves a whole token or none.
  writeFileSync(`${file}.new`, `${value}\n`, { mode: OWNER_ONLY, flush: true });
  renameSync(`${file}.new`, file);
  return { value, file };
}

function checked(text: string, source: string): string {
  const token = text.trim();
  if (token === '') throw new Error(`${source} is empty. Give it a token, or remove it to have one made.`);
  if (!HEADER_SAFE.test(token)) {
    throw new Error(
      `${source} must be at most 1024 visible ASCII characters with no space, as it travels in a header.`,
    );
  }
  return token;
}
