import type { ASTNode, DocumentNode, GraphQLError, SourceLocation } from 'graphql';

/**
 * graphql-js reads the whole text again for each node of each error, which a document can make take seconds. With the
 * text gone that costs nothing, and gives nonsense. So locations are taken from the tokens, which know theirs.
 */
export function dropSourceText({ loc }: DocumentNode): void {
  if (loc) loc.source.body = '';
}

export function locationsOfNodes(nodes: readonly ASTNode[]): SourceLocation[] | undefined {
  const tokens = nodes.flatMap(({ loc }) => loc?.startToken ?? []);
  return tokens.length === 0 ? undefined : tokens.map(({ line, column }) => ({ line, column }));
}

/** Only a syntax error has a location and no node. */
export function locationsOf({ nodes, locations }: GraphQLError): readonly SourceLocation[] | undefined {
  return nodes ? locationsOfNodes(nodes) : locations;
}
