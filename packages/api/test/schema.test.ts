import { readFileSync } from 'node:fs';
import {
  buildASTSchema,
  findBreakingChanges,
  type GraphQLNamedType,
  isInputObjectType,
  isObjectType,
  parse,
  visit,
} from 'graphql';
import { expect, test } from 'vitest';
import { describeWith, findShared } from '../../../test/support/requirements';
import { printedSchema, schema } from '../src/schema';

/** The contract's sections that are built, from the first to the one before this. */
const FIRST_SECTION_NOT_OFFERED = '# ── Insight';

/** Fields, arguments, types and enum values of the built sections that are not offered yet. */
const NOT_OFFERED = new Set(['backend']);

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
  const [sections] = readFileSync(file, 'utf8').split(FIRST_SECTION_NOT_OFFERED);
  const contract = buildASTSchema(
    visit(parse(sections), {
      enter: (node) => ('name' in node && NOT_OFFERED.has(node.name?.value ?? '') ? null : undefined),
    }),
  );

  test('is offered with the same types and defaults', () => {
    expect(findBreakingChanges(contract, schema)).toEqual([]);
    const offered = new Set(signatures(schema.getTypeMap()));
    expect(signatures(contract.getTypeMap()).filter((signature) => !offered.has(signature))).toEqual([]);
  });

  test('has nothing on the list of what is not offered that the schema has gained', () => {
    const names = new Set<string>();
    visit(parse(printedSchema()), { Name: ({ value }) => void names.add(value) });
    expect([...NOT_OFFERED].filter((name) => names.has(name))).toEqual([]);
  });
});
