import { type DocumentNode, GraphQLError, Kind, OperationTypeNode } from 'graphql';

/** GraphQL forbids @skip and @include at a subscription's root. graphql-js 16 has no such rule, and throws on them. */
export function findDirectiveOnSubscriptionRoot({ definitions }: DocumentNode): GraphQLError | undefined {
  const roots = definitions.flatMap((node) => {
    const isRoot =
      (node.kind === Kind.OPERATION_DEFINITION && node.operation === OperationTypeNode.SUBSCRIPTION) ||
      (node.kind === Kind.FRAGMENT_DEFINITION && node.typeCondition.name.value === 'Subscription');
    return isRoot ? node.selectionSet.selections : [];
  });
  for (const selection of roots) {
    const [directive] = selection.directives ?? [];
    if (directive) {
      return new GraphQLError(`A subscription's root cannot have @${directive.name.value}.`, { nodes: directive });
    }
    if (selection.kind === Kind.INLINE_FRAGMENT) roots.push(...selection.selectionSet.selections);
  }
  return undefined;
}
