import {
  type ExecutionResult,
  getNamedType,
  getOperationAST,
  isInputObjectType,
  isRequiredInputField,
  type OperationDefinitionNode,
  OperationTypeNode,
  typeFromAST,
} from 'graphql';
import { compileQuery, isCompiledQuery } from 'graphql-jit';
import type { Context } from '../context';
import { schema } from '../schema';
import type { PreparedDocument } from './prepare';

export type Variables = Record<string, unknown> | null | undefined;

export interface CompiledOperation {
  isMutation: boolean;
  /** Undefined if the variables are bad. Nothing has run then, and the general lane words the error. */
  run(context: Context, variables: Variables): ExecutionResult | Promise<ExecutionResult> | undefined;
}

/** Compiling takes about 0.1 ms a field, during which nothing else is served. */
const MAX_COMPILED_FIELDS = 64;
/** Introspection is not worth compiling, and an alias or a variable named __proto__ would not survive it. */
const RESERVED_NAME = /\b__(?!typename\b)/;

/** Null for an operation that is better left to the general lane. */
export function compileOperation(
  query: string,
  document: PreparedDocument,
  name: string | undefined,
): CompiledOperation | null {
  const operation = getOperationAST(document.ast, name);
  if (!operation || operation.operation === OperationTypeNode.SUBSCRIPTION) return null;
  if (document.errors.length > 0 || document.fieldCount > MAX_COMPILED_FIELDS) return null;
  if (RESERVED_NAME.test(query) || hasAllOptionalInputVariable(operation)) return null;
  try {
    const compiled = compileQuery(schema, document.ast, name);
    if (!isCompiledQuery(compiled)) return null;
    return {
      isMutation: operation.operation === OperationTypeNode.MUTATION,
      run(context, variables) {
        const result = compiled.query(undefined, context, variables);
        return result instanceof Promise || result.data !== undefined ? result : undefined;
      },
    };
  } catch {
    // graphql-jit throws on some valid documents. Those still have the general lane.
    return null;
  }
}

/** graphql-jit takes `[]` for such an object, where GraphQL refuses it. */
function hasAllOptionalInputVariable(operation: OperationDefinitionNode): boolean {
  return (operation.variableDefinitions ?? []).some((variable) => {
    const type = getNamedType(typeFromAST(schema, variable.type));
    return isInputObjectType(type) && !Object.values(type.getFields()).some(isRequiredInputField);
  });
}
