import { CacheError, isWithin, type Prefixes } from '@ebbcache/commands';
import type { Access, Credential, Namespace } from '@ebbcache/control';

export const forbidden = (message: string): CacheError => new CacheError('FORBIDDEN', message);

export function assertLive({ facts }: Credential): void {
  if (facts.lifetime.isOver) throw new CacheError('UNAUTHENTICATED', 'The credential has expired or been revoked.');
}

export function assertServerAdmin(credential: Credential, what: string): void {
  if (!credential.isServerAdmin) throw forbidden(`${what} takes ADMIN access to all namespaces.`);
}

/** The keys that the credential reaches at this level, which must be some. */
export function requirePrefixes(credential: Credential, { id, name }: Namespace, access: Access): Prefixes {
  const prefixes = credential.prefixes(id, access);
  if (prefixes.length === 0) throw forbidden(`This takes ${access} access to the namespace "${name}".`);
  return prefixes;
}

export function assertReachesAllOf(credential: Credential, namespace: Namespace, access: Access): void {
  if (requirePrefixes(credential, namespace, access).includes('')) return;
  throw forbidden(`This takes ${access} access to all of the namespace "${namespace.name}", with no prefix.`);
}

export function assertWithin(prefixes: Prefixes, what: 'key' | 'tag', text: string, access: Access): void {
  if (isWithin(prefixes, text)) return;
  const shown = JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
  throw forbidden(`The ${what} ${shown} starts with none of the prefixes that this token has ${access} access to.`);
}
