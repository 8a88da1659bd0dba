export interface Entity {
  typename: string;
  id?: number | string;
}

const MAX_TAGS_PER_KEY = 128;
/** Other ids, which may be too long for a tag or not be Unicode text, go by their type. */
const TAGGABLE_ID = /^\P{Surrogate}{0,256}$/u;

/** On every response. */
export const EVERY_RESPONSE = 'all';
const ofType = (typename: string): string => `type:${typename}`;
const ofEntity = (typename: string, id: string): string => `entity:${typename}:${id}`;
/** On a response that does not list its entities of the type. Every invalidation of that type hits it. */
const ofAnyEntity = (typename: string): string => `any:${typename}`;

/** The tags of a response, or undefined if it has more types than a key can have tags. */
export function tagsToStore(entities: Iterable<Entity>): string[] | undefined {
  const idsByType = new Map<string, Set<string>>();
  for (const { typename, id } of entities) {
    const ids = idsByType.get(typename) ?? new Set();
    idsByType.set(typename, id == null ? ids : ids.add(String(id)));
  }
  let spare = MAX_TAGS_PER_KEY - 1 - idsByType.size;
  if (spare < 0) return undefined;

  const tags = [EVERY_RESPONSE];
  // The fewest first, so that a long list costs only its own type its precision.
  for (const [typename, ids] of [...idsByType].sort(([, a], [, b]) => a.size - b.size)) {
    if (ids.size <= spare && [...ids].every((id) => TAGGABLE_ID.test(id))) {
      tags.push(ofType(typename), ...[...ids].map((id) => ofEntity(typename, id)));
      spare -= ids.size;
    } else tags.push(ofAnyEntity(typename));
  }
  return tags;
}

export function tagsToInvalidate(entities: Iterable<Entity>): Set<string> {
  const tags = new Set<string>();
  for (const { typename, id } of entities) {
    tags.add(ofAnyEntity(typename));
    if (id == null) tags.add(ofType(typename));
    else if (TAGGABLE_ID.test(String(id))) tags.add(ofEntity(typename, String(id)));
  }
  return tags;
}
