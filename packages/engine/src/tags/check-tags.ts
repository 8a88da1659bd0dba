import { assertName, CacheError } from '@ebbcache/commands';

export const MAX_TAGS_PER_KEY = 128;

export const NO_TAGS: readonly string[] = [];

/** The distinct tags of one key. */
export function checkedTags(given: readonly string[] | null | undefined): readonly string[] {
  if (!given?.length) return NO_TAGS;
  const tags = [...new Set(given)];
  if (tags.length > MAX_TAGS_PER_KEY) {
    throw new CacheError('TOO_LARGE', `A key has at most ${MAX_TAGS_PER_KEY} tags, and this one has ${tags.length}.`);
  }
  for (const tag of tags) assertName(tag, 'tag');
  return tags;
}
