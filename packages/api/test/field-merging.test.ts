import fc from 'fast-check';
import { isAbstractType, OverlappingFieldsCanBeMergedRule, parse, validate } from 'graphql';
import { expect, test } from 'vitest';
import { schema } from '../src/schema';
import { prepare } from './support';

test('the schema has no interface or union, whose fields may differ in one place', () => {
  expect(Object.values(schema.getTypeMap()).filter(isAbstractType)).toEqual([]);
});

const selections = (field: fc.Arbitrary<string>) =>
  fc
    .array(
      fc.oneof(
        field,
        field.map((text) => `... { ${text} }`),
      ),
      { minLength: 1, maxLength: 2 },
    )
    .map((fields) => fields.join(' '));

const entryFields = selections(fc.constantFrom('key', 'value', 'key: key', 'key: value', 'x: id', 'x: key'));
const rootFields = selections(
  fc.oneof(
    fc.constantFrom(
      'incr(key: "a", by: 1)',
      'incr(by: 1, key: "a")',
      'incr(key: "a")',
      'incr(key: $k, by: 1)',
      'incr: persist(key: "a")',
      'setMany(entries: [{ key: "a", value: "b" }])',
      'setMany(entries: [{ value: "b", key: "a" }])',
      'setMany(entries: [{ key: "b", value: "a" }])',
    ),
    entryFields.map((fields) => `entry(key: "a") { ${fields} }`),
  ),
);

test("fields conflict exactly where graphql-js's rule says so", () => {
  const verdicts = fc.sample(fc.tuple(rootFields, rootFields), { seed: 1, numRuns: 400 }).map(([own, spread]) => {
    const query = `mutation ($k: String!) { del(keys: [$k]) ${own} ...F } fragment F on Mutation { ${spread} }`;
    const conflicts = validate(schema, parse(query), [OverlappingFieldsCanBeMergedRule]).length > 0;
    const refusal = { message: expect.stringContaining('conflict'), extensions: { code: 'GRAPHQL_VALIDATION_FAILED' } };
    expect(prepare(query).errors, query).toMatchObject(conflicts ? [refusal] : []);
    return conflicts;
  });
  expect(new Set(verdicts)).toEqual(new Set([true, false]));
});
