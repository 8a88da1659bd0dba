import { type CommandArguments, SIGNATURES } from '../command-table.js';

export type CommandName = keyof CommandArguments;
export type Values = Readonly<Record<string, unknown>>;
/** Null counts as omitted. */
export type Given<Name extends CommandName> = {
  [Arg in keyof CommandArguments[Name]]: undefined extends CommandArguments[Name][Arg]
    ? CommandArguments[Name][Arg] | null
    : CommandArguments[Name][Arg];
};

/** GraphQL cannot mix queries with mutations. A read of one string's value can be either. */
export type StepKind = 'read' | 'write' | 'either';

/** A call that is described and not yet sent, so that it can go in a batch or in an atomic operation. */
export interface Step<Result = unknown, Kind extends StepKind = StepKind> {
  readonly name: CommandName;
  readonly args: Values;
  readonly selection: string | undefined;
  /** Turns the field's answer into the method's result. */
  read(answer: unknown): Result;
  /** Only the type is there. */
  readonly kind?: Kind;
}

export function step<Name extends CommandName, Result, Kind extends StepKind>(
  name: Name,
  args: Given<Name>,
  selection?: string,
  read: (answer: never) => Result = (answer) => answer,
): Step<Result, Kind> {
  return { name, args, selection, read };
}

export const isMutation = (name: CommandName): boolean => SIGNATURES[name][0] === 'mutation';

/** The same read as `entry`, which is also a mutation. Undefined if no mutation can stand for it. */
export function asEntry<Result>(read: Step<Result>): Step<Result> | undefined {
  if (read.name !== 'get') return read.name === 'entry' ? read : undefined;
  return { ...read, name: 'entry', selection: '{value}', read: (entry) => read.read((entry as Values).value) };
}
