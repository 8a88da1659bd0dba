import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Entity, tagsToInvalidate, tagsToStore } from '../src/adapters/response-tags.js';

const entity = fc.record(
  {
    typename: fc.constantFrom('Product', 'Brand', 'User'),
    id: fc.oneof({ weight: 500, arbitrary: fc.nat(300) }, fc.constantFrom('\ud800', 'x'.repeat(9000), '')),
  },
  { requiredKeys: ['typename'] },
);

const isHit = (tags: string[], target: Entity): boolean => tags.some((tag) => tagsToInvalidate([target]).has(tag));

test("a response's tags fit a key, and each of its entities and types reaches it", () => {
  const property = fc.property(fc.array(entity, { maxLength: 400, size: 'max' }), (entities) => {
    const tags = tagsToStore(entities) ?? [];
    expect(tags.length).toBeLessThanOrEqual(128);
    expect(tags.filter((tag) => tag.length > 1000 || !tag.isWellFormed())).toEqual([]);
    expect(entities.filter((each) => !isHit(tags, each) || !isHit(tags, { typename: each.typename }))).toEqual([]);
    expect(isHit(tags, { typename: 'Order' })).toBe(false);
  });
  fc.assert(property, { numRuns: 50 });
});

test('a response with more types than a key has tags is not cached', () => {
  const ofTypes = (length: number) => tagsToStore(Array.from({ length }, (_, id) => ({ typename: `T${id}`, id })));
  expect([ofTypes(127)?.length, ofTypes(128)]).toEqual([128, undefined]);
});
