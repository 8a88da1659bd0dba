import { Batches, CacheError, type Caller, type Cancel, type Sliced, settle } from '@ebbcache/commands';
import type { Context } from '../context';
import { BoundedReader } from './bounded-reader';
import {
  FIRST_PLACE,
  fetchPage,
  type MemberDecoder,
  type MemberPage,
  type PageSize,
  type Selection,
} from './member-pages';
import type { PackedTexts } from './packed-texts';
import { BYTES_PER_SEEN_NAME, SeenNames } from './seen-names';

/** Most reads fit this, which leaves the connection to others meanwhile. */
const SMALL_PAGE: PageSize = { members: 2000, bytes: 64 * 1024, isGuess: true, isHeavy: true };
/** Holds 10,000 members and 1 MiB with room to spare, so that such a read is atomic. */
const FIRST_PAGE: PageSize = { members: 10_500, bytes: 1280 * 1024, isGuess: false, isHeavy: true };
const LATER_PAGE: PageSize = { members: 4000, bytes: 256 * 1024, isGuess: false, isHeavy: true };
const MAX_STARTS = 4;
const MEMBERS_PER_BATCH = 1000;
const BYTES_PER_BATCH = 128 * 1024;
/** Up to this size, members are few enough to stay on the heap. */
const MAX_UNBATCHED_BYTES = 2048;

/** Reads members of a container: at once if they are few, and otherwise in pages. It is one hit or miss. */
export function* readMembers<T>(
  { router }: Context,
  selection: Selection,
  decode: MemberDecoder<T>,
  caller: Caller,
): Sliced<Iterable<T>> {
  const reader = new BoundedReader(router, router.toReader(selection.key), caller);
  const small = yield* settle(fetchPage(reader, selection, { size: SMALL_PAGE, place: FIRST_PLACE, isCounted: true }));
  if (small?.next === null) {
    if (small.texts.bytes.length <= MAX_UNBATCHED_BYTES) return nextBatch(small.texts, decode);
    const members = new Batches<T>();
    yield* gather(members, small.texts, decode);
    return members;
  }
  for (let starts = 0; starts < MAX_STARTS; starts++) {
    reader.startOver();
    const members = yield* readInPages(reader, selection, decode);
    if (members) return members;
  }
  throw new CacheError(
    'RATE_LIMITED',
    'The members are too many to read at once, and kept shifting while they were read. Try again, or read a shorter range.',
  );
}

/** Null if it has to start again. */
function* readInPages<T>(
  reader: BoundedReader,
  selection: Selection,
  decode: MemberDecoder<T>,
): Sliced<Batches<T> | null> {
  const { caller, route } = reader;
  const fetch = (size: PageSize, place: string): Sliced<MemberPage | null> =>
    settle(fetchPage(reader, selection, { size, place, isCounted: false }));
  const members = new Batches<T>();
  const releases: Cancel[] = [];
  let page = yield* fetch(FIRST_PAGE, FIRST_PLACE);
  const connection = route.node?.connection;
  // A scan may repeat a member, and so may a sorted set whose scores change.
  const seen = page?.next && selection.type !== 'LIST' ? new SeenNames() : undefined;
  try {
    // A place means nothing to another server, which a failover or a moving slot can bring.
    while (page && route.node?.connection === connection) {
      const count = yield* gather(members, page.texts, decode, seen);
      if (page.next === null || caller.hasLeft) return members;
      if (seen) releases.push(caller.hold(count * BYTES_PER_SEEN_NAME));
      page = yield* fetch(LATER_PAGE, page.next);
    }
    return null;
  } finally {
    for (const release of releases) release();
  }
}

/** Returns how many it added. */
function* gather<T>(
  members: Batches<T>,
  texts: PackedTexts,
  decode: MemberDecoder<T>,
  seen?: SeenNames,
): Sliced<number> {
  let count = 0;
  while (texts.end < texts.bytes.length) {
    const batch = nextBatch(texts, decode, seen);
    members.add(batch);
    count += batch.length;
    yield;
  }
  return count;
}

function nextBatch<T>(texts: PackedTexts, decode: MemberDecoder<T>, seen?: SeenNames): T[] {
  const batch: T[] = [];
  const maxEnd = texts.end + BYTES_PER_BATCH;
  while (batch.length < MEMBERS_PER_BATCH && texts.end < maxEnd && texts.advance()) {
    const isNew = seen?.add(texts.bytes, texts.start, texts.end) ?? true;
    const member = decode(texts);
    if (isNew) batch.push(member);
  }
  return batch;
}
