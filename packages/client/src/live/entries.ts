import { fromBase64, textOf } from '../commands/bytes.js';
import type { Entry, LiveEntry } from '../types.js';

/** For an entry that was read as base64. */
export function liveEntryOf(entry: Entry): LiveEntry {
  const bytes = fromBase64(entry.value);
  return { ...entry, value: bytes && textOf(bytes), bytes };
}
