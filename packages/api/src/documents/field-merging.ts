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
  const signature = signatures.get(field) ?? `${field.name.value}(${printSorted(field.arguments ?? [])})`;
  signatures.set(field, signature);
  return signature;
}

function printSorted(members: readonly (ArgumentNode | ObjectFieldNode)[]): string {
  const printed = members.map(({ name, value }) => `${name.value}:${printValue(value)}`);
  return printed.sort().join();
}

function printValue(value: ValueNode): string {
  if (value.kind === Kind.OBJECT) return `{${printSorted(value.fields)}}`;
  if (value.kind === Kind.LIST) return `[${value.values.map(printValue).join()}]`;
  if (value.kind === Kind.VARIABLE) return `$${value.name.value}`;
  if (value.kind === Kind.NULL) return 'null';
  // graphql-js's printer takes several microseconds for each value.
  return value.kind === Kind.STRING ? JSON.stringify(value.value) : String(value.value);
}
