import { BREAK, type DocumentNode, type ExecutionResult, getOperationAST, OperationTypeNode, visit } from 'graphql';
import { compileQuery, isCompiledQuery } from 'graphql-jit';
import type { Context } from '../context';
import { schema } from '../schema';
import type { PreparedDocument } from './prepare';
import { type Variables, variableCheck } from './variable-check';

export interface CompiledOperation {
  isMutation: boolean;
  /** Undefined if the variables are bad. Nothing has run then, and the general lane words the error. */
  run(context: Context, variables: Variables): ExecutionResult | Promise<ExecutionResult> | undefined;
}

/** Compiling takes about 0.1 ms a field, during which nothing else is served. */
export const MAX_COMPILED_FIELDS = 64;

/** Null for an operation that is better left to the general lane. */
export function compileOperation(document: PreparedDocument, name: string | undefined): CompiledOperation | null {
  const operation = getOperationAST(document.ast, name);
  if (!operation || operation.operation === OperationTypeNode.SUBSCRIPTION) return null;
  if (document.fieldCount > MAX_COMPILED_FIELDS || !suitsCompiler(document.ast)) return null;
  const compiled = compileQuery(schema, document.ast, name);
  if (!isCompiledQuery(compiled)) return null;
  const areSafe = variableCheck(document.ast, operation);
  return {
    isMutation: operation.operation === OperationTypeNode.MUTATION,
    run(context, variables) {
      if (!areSafe(variables)) return undefined;
      const result = compiled.query(undefined, context, variables);
      return result instanceof Promise || result.data !== undefined ? result : undefined;
    },
  };
}

function suitsCompiler(document: DocumentNode): boolean {
  let suits = true;
  const refuse = (): unknown => {
    suits = false;
    return BREAK;
  };
  visit(document, {
    // graphql-jit gets @skip and @include wrong wherever fields merge or a fragment is used twice.
    Directive: refuse,
    // Introspection is not worth compiling, and an alias or a variable named __proto__ would not survive it.
    Name: ({ value }) => (value.startsWith('__') && value !== '__typename' ? refuse() : undefined),
  });
  return suits;
}
