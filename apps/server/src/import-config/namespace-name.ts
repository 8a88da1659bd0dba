const NAME = /^[a-z0-9][a-z0-9._-]{0,63}$/;

/** The server's rule, which it applies only when it creates a namespace, and so never in a dry run. */
export function assertNamespaceName(name: string): void {
  if (NAME.test(name)) return;
  const shown = JSON.stringify(name.length > 80 ? `${name.slice(0, 80)}…` : name);
  throw new Error(`${shown} cannot name a namespace: use 1 to 64 of a-z 0-9 . _ - and start with a letter or a digit.`);
}
