import { badInput, CacheError, type ContentPage } from '@ebbcache/commands';
import type { Store } from '@ebbcache/store';
import { quote } from './names';
import type { Namespace } from './namespace';

const KEYS_PER_PAGE = 500;
const MEMBERS_PER_PAGE = 1000;
/** A backend queues only so much for one node. */
const BYTES_AT_ONCE = 4 * 1024 * 1024;

export interface CopyProgress {
  copiedKeys: number;
  /** Of those, how many had tags or a refreshAfter, which are left behind. */
  annotatedKeys: number;
  cursor: string;
  hasMore: boolean;
}

/** Copies one page of an embedded namespace's keys, with their deadlines. A key of the same name is replaced. */
export async function copyKeys(from: Namespace, to: Namespace, cursor?: string | null): Promise<CopyProgress> {
  if (from.backend !== null)
    throw badInput(`Keys are copied from an embedded namespace, and "${from.name}" is not one.`);
  if (from === to) throw badInput('Keys cannot be copied to the namespace that they are in.');
  const page = await from.store.scan('*', KEYS_PER_PAGE, cursor);
  const outcomes: boolean[] = [];
  for (let start = 0, end = 0; start < page.keys.length; start = end) {
    for (let bytes = 0; end < page.keys.length && bytes < BYTES_AT_ONCE; end++) bytes += page.keys[end].bytes;
    const keys = page.keys.slice(start, end);
    outcomes.push(...(await Promise.all(keys.map(({ key }) => copyKey(from.store, to.store, key).catch(naming(key))))));
  }
  const copied = page.keys.filter((_, index) => outcomes[index]);
  return {
    copiedKeys: copied.length,
    annotatedKeys: copied.filter(({ tags, refreshAtMs }) => tags.length > 0 || refreshAtMs !== null).length,
    cursor: page.cursor,
    hasMore: page.hasMore,
  };
}

const naming =
  (key: string) =>
  (error: unknown): never => {
    if (!(error instanceof CacheError)) throw error;
    throw new CacheError(error.code, `The key ${quote(key)} was not copied. ${error.message}`);
  };

/** False if the key has gone meanwhile. */
async function copyKey(from: Store, to: Store, key: string): Promise<boolean> {
  const pages = readWhole(from, key);
  if (pages.length === 0) return false;
  const { type, expiresAtMs: expiresAt } = pages[0].info;
  if (type === 'STRING') {
    return to.set(
      key,
      pages.map(({ value }) => value).join(''),
      expiresAt === null ? { persist: true } : { expiresAt },
    );
  }
  const setDeadline = () => (expiresAt === null ? to.persist(key) : to.expire(key, { expiresAt }));
  await to.del([key]);
  for (const page of pages) {
    const members = page.members ?? [];
    const names = members.map(([name]) => name);
    await (type === 'LIST' ? to.push(key, 'right', names) : to.putMembers(key, type, members));
    // After each page, or the target's defaultTtl could end the key half way, and later pages would make a part of it.
    await setDeadline();
  }
  return true;
}

/** An embedded store answers at once, so no write comes between the pages. Empty if the key is missing. */
function readWhole(store: Store, key: string): ContentPage[] {
  const pages: ContentPage[] = [];
  do {
    const page = store.peek(key, MEMBERS_PER_PAGE, pages.at(-1)?.cursor) as ContentPage | null;
    if (!page) return [];
    pages.push(page);
  } while (pages[pages.length - 1].hasMore);
  return pages;
}
