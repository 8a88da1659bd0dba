import {
  type FieldNode,
  type GraphQLField,
  getArgumentValues,
  isNonNullType,
  Kind,
  type ValueNode,
  valueFromAST,
} from 'graphql';
import type { Variables } from './variables';

type Arguments = Record<string, unknown>;

/** Gives a field's arguments for one request's variables, or throws. What it returns must not be changed. */
export type BindArguments = (variables: Variables) => Arguments;

const NO_ARGUMENTS: BindArguments = () => ({});

/** As graphql-js's `getArgumentValues`, with all that does not depend on the variables done once. */
export function planArguments(definition: GraphQLField<unknown, unknown>, node: FieldNode): BindArguments {
  if (definition.args.length === 0) return NO_ARGUMENTS;
  const inFull: BindArguments = (variables) => getArgumentValues(definition, node, variables);
  const constants: Arguments = {};
  const uses: { name: string; variable: string; isRequired: boolean }[] = [];
  for (const { name, type, defaultValue } of definition.args) {
    const given = node.arguments?.find((argument) => argument.name.value === name)?.value;
    if (given && given.kind !== Kind.VARIABLE) {
      constants[name] = hasVariable(given) ? undefined : valueFromAST(given, type);
      if (constants[name] === undefined) return inFull;
    } else if (defaultValue !== undefined) constants[name] = defaultValue;
    if (given?.kind === Kind.VARIABLE) uses.push({ name, variable: given.name.value, isRequired: isNonNullType(type) });
  }
  if (uses.length === 0) return () => constants;
  return (variables) => {
    // V8 is slow to add properties to the result of a spread.
    const args: Arguments = {};
    for (const name in constants) args[name] = constants[name];
    for (const { name, variable, isRequired } of uses) {
      const value = variables[variable];
      // graphql-js words the error.
      if (value === null && isRequired) return inFull(variables);
      if (value !== undefined) args[name] = value;
    }
    return args;
  };
}

function hasVariable(node: ValueNode): boolean {
  if (node.kind === Kind.LIST) return node.values.some(hasVariable);
  return node.kind === Kind.OBJECT ? node.fields.some(({ value }) => hasVariable(value)) : node.kind === Kind.VARIABLE;
}
