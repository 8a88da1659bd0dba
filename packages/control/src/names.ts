import { badInput, CacheError } from '@ebbcache/commands';
import type { NamespaceRow } from './database';

const NAME = /^[a-z0-9][a-z0-9._-]{0,63}$/;

export function quote(name: string): string {
  return JSON.stringify(name.length > 80 ? `${name.slice(0, 80)}…` : name);
}

export function assertNamespaceName(name: string): void {
  if (NAME.test(name)) return;
  throw badInput(
    `${quote(name)} cannot name a namespace: use 1 to 64 of a-z 0-9 . _ - and start with a letter or a digit.`,
  );
}

type User = Pick<NamespaceRow, 'name' | 'backend'>;

export function assertUnused(name: string, backend: string | null, others: User[]): void {
  if (others.some((other) => other.name === name)) {
    throw new CacheError('NAMESPACE_EXISTS', `The namespace ${quote(name)} exists already.`);
  }
  if (backend !== null) assertBackendFree(backend, others);
}

export function assertBackendFree(backend: string, others: User[]): void {
  const user = others.find((other) => other.backend === backend);
  if (!user) return;
  throw badInput(
    `The backend "${user.backend}" serves the namespace "${user.name}" already. A deployment has one memory limit and one policy, so it serves one namespace.`,
  );
}
