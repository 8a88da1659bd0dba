import { badInput } from '@ebbcache/commands';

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
