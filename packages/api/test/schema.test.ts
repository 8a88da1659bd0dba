import { readFileSync } from 'node:fs';
import { buildSchema, findBreakingChanges, type GraphQLNamedType, isInputObjectType, isObjectType } from 'graphql';
import { expect, test } from 'vitest';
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

test('the released API is offered with the same types and defaults', () => {
  const released = buildSchema(
    readFileSync(new URL('../../../test/fixtures/api-0.1/schema.graphql', import.meta.url), 'utf8'),
  );
  expect(findBreakingChanges(released, schema)).toEqual([]);
  const offered = new Set(signatures(schema.getTypeMap()));
  expect(signatures(released.getTypeMap()).filter((signature) => !offered.has(signature))).toEqual([]);
});
