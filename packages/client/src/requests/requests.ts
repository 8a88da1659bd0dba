import { type CommandArguments, SIGNATURES } from '../command-table.js';
import type { Reach } from './call-queue.js';
import { createField, type Field } from './document.js';
import type { Scheduler } from './scheduler.js';

type CommandName = keyof CommandArguments;
type Values = Readonly<Record<string, unknown>>;
/** Null counts as omitted. */
type Given<Name extends CommandName> = {
  [Arg in keyof CommandArguments[Name]]: undefined extends CommandArguments[Name][Arg]
    ? CommandArguments[Name][Arg] | null
    : CommandArguments[Name][Arg];
};

/** The keys that a call names. Null for a command that finds them by a pattern or a tag. */
function reachOf(name: CommandName, args: Values): Reach {
  const keyPaths = SIGNATURES[name][2];
  if (!keyPaths) return null;
  return keyPaths.split(' ').flatMap((path) => {
    const [arg, part] = path.split('.');
    return [args[arg] ?? []].flat().map((item) => (part ? (item as Values | null)?.[part] : item) as string);
  });
}

/** Calls fields in one namespace. Each method is async so that a bad argument rejects, and does not throw. */
export class Requests {
  constructor(
    private readonly scheduler: Scheduler,
    private readonly namespace: string | undefined,
  ) {}

  async call<Name extends CommandName, Result>(name: Name, args: Given<Name>, selection?: string): Promise<Result> {
    const isMutation = SIGNATURES[name][0] === 'mutation';
    return this.scheduler.enqueue(this.command(name, args, selection), reachOf(name, args), isMutation);
  }

  /** For a claim that waits on the server. */
  async callAlone<Result>(args: Given<'claim'> & { waitMs: number }, selection: string): Promise<Result> {
    return this.scheduler.sendAlone(this.command('claim', args, selection), args.waitMs);
  }

  /** `entry` is also a mutation, so it can go in the same request as the write that it follows. */
  async entry<Result>(key: string, selection: string): Promise<Result> {
    return this.scheduler.enqueue(this.command('entry', { key }, selection), [key], this.isWriting(key), true);
  }

  /** For a field that is no command. It comes after the writes before it. */
  async query<Result>(field: Field): Promise<Result> {
    return this.scheduler.enqueue(field, null, false);
  }

  /** For a mutation that takes no namespace and touches no key. */
  async administer<Result>(name: string, types: string, args: Values, selection: string): Promise<Result> {
    return this.scheduler.enqueue(createField(name, types, args, selection), [], true);
  }

  isWriting(key: string): boolean {
    return this.scheduler.isWriting(key);
  }

  command<Name extends CommandName>(name: Name, args: Given<Name>, selection?: string): Field {
    return this.field(name, SIGNATURES[name][1], args, selection);
  }

  field(name: string, types: string, args: object, selection?: string): Field {
    return createField(name, `namespace:String ${types}`, { ...args, namespace: this.namespace }, selection);
  }
}
