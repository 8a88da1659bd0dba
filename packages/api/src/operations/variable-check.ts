import {
  type DocumentNode,
  getNullableType,
  getVariableValues,
  isLeafType,
  isNonNullType,
  Kind,
  type OperationDefinitionNode,
  TypeInfo,
  typeFromAST,
  ValidationContext,
} from 'graphql';
import { schema } from '../schema';

export type Variables = Record<string, unknown> | null | undefined;

/**
 * Picks out the variables that graphql-jit must not be given. It takes `[]` for an object. It lets null into a required
 * place inside a list or an object, and null for a required argument makes it drop the mutations that follow.
 * An operation with only plain scalar variables, such as a `get`, has nothing to check.
 */
export function variableCheck(
  document: DocumentNode,
  operation: OperationDefinitionNode,
): (variables: Variables) => boolean {
  const definitions = operation.variableDefinitions ?? [];
  const structured = definitions.filter(({ type }) => !isLeafType(getNullableType(typeFromAST(schema, type))));
  const usages = new ValidationContext(schema, document, new TypeInfo(schema), () => undefined)
    .getRecursiveVariableUsages(operation)
    .filter(({ type }) => isNonNullType(type));
  const nullableButRequired = definitions
    .filter(({ type }) => type.kind !== Kind.NON_NULL_TYPE)
    .map(({ variable }) => variable.name.value)
    .filter((name) => usages.some(({ node }) => node.name.value === name));

  return (variables) => {
    for (const name of nullableButRequired) if (variables?.[name] === null) return false;
    return structured.length === 0 || !getVariableValues(schema, structured, variables ?? {}, { maxErrors: 1 }).errors;
  };
}
