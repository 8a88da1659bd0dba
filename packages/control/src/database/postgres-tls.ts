import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { optionOf } from './postgres-url';

/** False is a plain connection. */
export type Encryption = ConnectionOptions | false;

/** What `encryptionsOf` reads. pg gives these other meanings than libpq does, so it must not see them. */
export const TLS_OPTIONS = ['ssl', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey', 'sslpassword'];

/** `no-verify` is pg's own. */
const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify'];
const SYSTEM_AUTHORITIES = 'system';

/** What to try, in order, for the URL's `sslmode` as libpq defines it. */
export function encryptionsOf(url: URL, warn: (message: string) => void): Encryption[] {
  const mode = modeOf(url);
  if (!MODES.includes(mode)) warn(`sslmode is none of ${MODES.join(', ')}, so it is taken as verify-full.`);
  if (mode === 'disable') return [false];
  const tls = tlsOf(url, mode);
  if (demandsTls(url)) return [tls];
  if (mode === 'allow') return [false, tls];
  return mode === 'prefer' ? [tls, false] : [tls];
}

function modeOf(url: URL): string {
  const named = optionOf(url, 'sslmode');
  if (named) return named;
  // A URL that names a certificate but no mode has always been verified. libpq's default would silently end that.
  if (demandsTls(url) || ['sslrootcert', 'sslcert', 'sslkey'].some((name) => optionOf(url, name))) return 'verify-full';
  const ssl = optionOf(url, 'ssl');
  if (ssl === '0' || ssl === 'false') return 'disable';
  if (ssl) return ssl === 'no-verify' ? ssl : 'verify-full';
  return process.env.PGSSLMODE || 'prefer';
}

function demandsTls(url: URL): boolean {
  return optionOf(url, 'sslnegotiation') === 'direct' || optionOf(url, 'sslrootcert') === SYSTEM_AUTHORITIES;
}

function tlsOf(url: URL, mode: string): ConnectionOptions {
  const trustsSystem = optionOf(url, 'sslrootcert') === SYSTEM_AUTHORITIES;
  const files = {
    ca: trustsSystem ? undefined : readNamedFile(url, 'sslrootcert'),
    cert: readNamedFile(url, 'sslcert'),
    key: readNamedFile(url, 'sslkey'),
    passphrase: optionOf(url, 'sslpassword'),
  };
  if (mode === 'no-verify') return { ...files, rejectUnauthorized: false };
  // A public authority signs for anybody, so its signature proves nothing without the name.
  if (trustsSystem || mode === 'verify-full' || !MODES.includes(mode)) return files;
  if (files.ca !== undefined) return { ...files, checkServerIdentity: () => undefined };
  return mode === 'verify-ca' ? files : { ...files, rejectUnauthorized: false };
}

function readNamedFile(url: URL, option: string): string | undefined {
  const file = optionOf(url, option);
  try {
    return file && readFileSync(file, 'utf8');
  } catch (error) {
    throw new Error(`the file that ${option} names cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
}
