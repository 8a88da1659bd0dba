import type { GraphQLObjectType, OperationDefinitionNode } from 'graphql';
import type { DocumentShape } from '../limits/document-shape';
import { schema } from '../schema';
import { AtomicDirective } from '../schema/atomic-directive';
import { type FieldPlan, planFields } from './field-plan';
import { planVariable, type VariablePlan, type Variables } from './variables';

/** One operation of a valid document. Its plan is made as it first runs, and is kept with the document. */
export class Operation {
  readonly kind: 'query' | 'mutation' | 'subscription';
  readonly isAtomic: boolean;
  readonly variables: readonly VariablePlan[];
  private sharedFields: readonly FieldPlan[] | undefined;

  constructor(
    readonly documentText: string,
    readonly node: OperationDefinitionNode,
    private readonly shape: DocumentShape,
  ) {
    this.kind = node.operation;
    this.isAtomic = node.directives?.some(({ name }) => name.value === AtomicDirective.name) ?? false;
    this.variables = node.variableDefinitions?.map(planVariable) ?? [];
  }

  /** With @skip or @include they depend on the variables, and so are planned for each request. */
  rootFields(variables: Variables): readonly FieldPlan[] {
    if (this.shape.hasDirectives) return this.plan(variables);
    this.sharedFields ??= this.plan({});
    return this.sharedFields;
  }

  private plan(variables: Variables): FieldPlan[] {
    const { node, shape } = this;
    const type = schema.getRootType(node.operation) as GraphQLObjectType;
    return planFields(type, [node.selectionSet], { fragments: shape.fragments, variables });
  }
}
