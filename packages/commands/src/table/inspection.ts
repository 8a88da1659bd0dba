import { choice, handle, key, list, optional, pageSize, pattern, withDefault } from '../arguments';
import { read, returns } from '../declaration';
import { isWithin, type Prefixes } from '../prefixes';
import {
  type ContentPage,
  KEY_EVENT_KINDS,
  type KeyEvent,
  type KeyEventBatch,
  type KeyEventKind,
  type KeyInfo,
  type KeyPage,
} from '../results';
import type { Feed } from '../sliced';

/** What a scan's millisecond counts for in a rate limit, beside the keys that it returns. */
const KEYS_PER_SCAN = 10;

export const keyEventKind = choice(
  'KeyEventKind',
  Object.fromEntries(KEY_EVENT_KINDS.map((kind) => [kind, undefined])) as Record<KeyEventKind, undefined>,
);

function withVisibleTags(info: KeyInfo, prefixes: Prefixes): KeyInfo {
  return info.tags.length === 0 ? info : { ...info, tags: info.tags.filter((tag) => isWithin(prefixes, tag)) };
}

/** The commands that look at keys, and count as no access, hit or miss. */
export const INSPECTION_COMMANDS = {
  inspect: read({
    description: "A key's metadata. Counts as no access.",
    args: { key },
    ops: 'none',
    returns: returns<KeyInfo | null>('KeyInfo', (info, prefixes) => info && withVisibleTags(info, prefixes)),
  }),
  keys: read({
    description: 'Keys that match a glob. A page may be short, or empty, before the last.',
    args: { pattern: withDefault(pattern, '*'), first: pageSize, after: optional(handle) },
    ops: 'none',
    returns: returns<KeyPage>('KeyPage', (page, prefixes) => ({
      ...page,
      keys: page.keys.map((info) => withVisibleTags(info, prefixes)),
    })),
    cost: {
      withinBurst: (args, burstKeys) => ({ ...args, first: Math.min(args.first, burstKeys) }),
      ofResult: (page) => KEYS_PER_SCAN + page.keys.length,
    },
  }),
  peek: read({
    description: 'One page of a key of any type. Counts as no access, hit or miss. `first` is for members.',
    args: { key, first: pageSize, after: optional(handle) },
    ops: 'none',
    returns: returns<ContentPage | null>(
      'KeyContent',
      (page, prefixes) => page && { ...page, info: withVisibleTags(page.info, prefixes) },
    ),
  }),
  whyMissing: read({
    description: 'How a missing key went. Null when the key exists, never did, or went too long ago.',
    args: { key },
    ops: 'none',
    returns: returns<KeyEvent | null>('KeyEvent'),
  }),
  keyEvents: read({
    description: 'Starts with an empty batch that carries the cursor. `after` resumes from a cursor.',
    isSubscription: true,
    args: { pattern: withDefault(pattern, '*'), kinds: optional(list(keyEventKind)), after: optional(handle) },
    ops: 'none',
    returns: returns<Feed<KeyEventBatch>>('KeyEventBatch!'),
  }),
};
