import type { ArgumentCheck, CommandName, Declaration, Prefixes } from '@ebbcache/commands';
import type { Namespace } from '@ebbcache/control';
import type { Request } from './request';

/** A command as a transport has decoded it. Its arguments have their declared types, and their defaults. */
export interface SentCommand {
  readonly namespace: string | null | undefined;
  readonly name: CommandName;
  readonly args: Readonly<Record<string, unknown>>;
}

/** A command whose caller may use it, on its way to the driver. */
export interface Invocation {
  readonly request: Request;
  readonly name: CommandName;
  readonly declaration: Declaration;
  readonly namespace: Namespace;
  readonly prefixes: Prefixes;
  readonly check: ArgumentCheck;
}
