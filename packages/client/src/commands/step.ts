import { type CommandArguments, SIGNATURES } from '../command-table.js';

export type CommandName = keyof CommandArguments;
export type Values = Readonly<Record<string, unknown>>;
/** Null counts as omitted. */
export type Given<Name extends CommandName> = {
  [Arg in keyof CommandArguments[Name]]: undefined extends CommandArguments[Name][Arg]
    ? CommandArguments[Name][Arg] | null
    : CommandArguments[Name][Arg];
};

/** A call that is described and not yet sent, so that it can go in a batch or in an atomic operation. */
export interface Step<Result = unknown> {
  readonly name: CommandName;
  readonly args: Values;
  readonly selection: string | undefined;
  /** Turns the field's answer into the method's result. */
  read(answer: unknown): Result;
}

export function step<Name extends CommandName, Result>(
  name: Name,
  args: Given<Name>,
  selection?: string,
  read: (answer: never) => Result = (answer) => answer,
): Step<Result> {
  return { name, args, selection, read };
}

export const isMutation = (name: CommandName): boolean => SIGNATURES[name][0] === 'mutation';
