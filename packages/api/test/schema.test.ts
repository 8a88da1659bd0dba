import { readFileSync } from 'node:fs';
import { buildSchema, findBreakingChanges, type GraphQLNamedType, isInputObjectType, isObjectType } from 'graphql';
import { expect, test } from 'vitest';
import { describeWith, findShared } from '../../../test/support/requirements';
import { printedSchema, schema } from '../src/schema';

test('the committed schema.graphql is current; if not, run `npm run schema`', () => {
  expect(readFileSync(new URL('../../../schema.graphql', import.meta.url), 'utf8')).toBe(printedSchema());
});

/** Each field and argument, with its type and default. */
function signatures(types: Record<string, GraphQLNamedType>): string[] {
  return Object.values(types).flatMap((type) => {
    if (!isObjectType(type) && !isInputObjectType(type)) return [];
    return Object.values(type.getFields()).flatMap((field) =>
      [field, ...(field.args ?? [])].map(
        (part) => `${type.name}.${field.name} ${part.name}: ${part.type} = ${JSON.stringify(part.defaultValue)}`,
      ),
    );
  });
}

describeWith('the contract', findShared('api.graphql'), '../shared/api.graphql is missing.', (file) => {
  const contract = buildSchema(readFileSync(file, 'utf8'));

  test('is offered with the same types and defaults', () => {
    expect(findBreakingChanges(contract, schema)).toEqual([]);
    const offered = new Set(signatures(schema.getTypeMap()));
    expect(signatures(contract.getTypeMap()).filter((signature) => !offered.has(signature))).toEqual([]);
  });
});
