import { type ArgumentNode, type FieldNode, GraphQLError, Kind, type ObjectFieldNode, type ValueNode } from 'graphql';

const signatures = new WeakMap<FieldNode, string>();

/**
 * Fields that share a place in the answer must be one field with the same arguments. This stands in for graphql-js's
 * rule, which compares every pair and gives up well below 1,000 mentions of a field, or 1,000 fragments.
 * It is the whole rule only while the schema has no interface or union, which a test checks.
 */
export function findMergeConflict(first: FieldNode, other: FieldNode): GraphQLError | undefined {
  if (first === other || signatureOf(first) === signatureOf(other)) return undefined;
  const { value: name } = first.alias ?? first.name;
  const reason =
    first.name.value === other.name.value
      ? 'they have differing arguments'
      : `"${first.name.value}" and "${other.name.value}" are different fields`;
  return new GraphQLError(`Fields "${name}" conflict because ${reason}. Use different aliases to fetch both.`, {
    nodes: [first, other],
  });
}

function signatureOf(field: FieldNode): string {
  const signature = signatures.get(field) ?? printSorted(field.arguments ?? [], [field.name.value]).join();
  signatures.set(field, signature);
  return signature;
}

/** Adds to `parts` and returns it. Joining at each level would copy a long string once for each. */
function printSorted(members: readonly (ArgumentNode | ObjectFieldNode)[], parts: string[]): string[] {
  parts.push('{');
  for (const { name, value } of members.toSorted((a, b) => (a.name.value < b.name.value ? -1 : 1))) {
    parts.push(name.value);
    printValue(value, parts);
  }
  parts.push('}');
  return parts;
}

function printValue(value: ValueNode, parts: string[]): void {
  if (value.kind === Kind.OBJECT) printSorted(value.fields, parts);
  else if (value.kind === Kind.LIST) {
    parts.push('[');
    for (const item of value.values) printValue(item, parts);
    parts.push(']');
  } else if (value.kind === Kind.VARIABLE) parts.push(`$${value.name.value}`);
  else if (value.kind === Kind.NULL) parts.push('null');
  // graphql-js's printer takes several microseconds for each value.
  else parts.push(value.kind === Kind.STRING ? JSON.stringify(value.value) : String(value.value));
}
