import type { Caller, Entry } from '@ebbcache/commands';
import type { Keyspace } from '../keyspace';
import { NO_SLOT } from '../table/hash-index';

const BYTES_PER_READ = 4 * 1024 * 1024;

/** The first keys' strings, up to a few MiB. It counts no access, hit or miss. */
export function readEntries(keyspace: Keyspace, keys: readonly string[], { reply }: Caller): Entry[] {
  const { table } = keyspace;
  const entries: Entry[] = [];
  let bytes = 0;
  for (const key of keys) {
    const slot = keyspace.find(key);
    if (slot === NO_SLOT || keyspace.typeOf(slot) !== 'STRING') {
      entries.push({ key, value: null, expiresAtMs: null });
      continue;
    }
    bytes += table.valueBytesOf(slot);
    if (bytes > BYTES_PER_READ && entries.length > 0) break;
    reply.reserve(table.valueBytesOf(slot));
    entries.push({ key, value: table.valueTextAt(slot), expiresAtMs: keyspace.expiresAtMsOf(slot) });
  }
  return entries;
}
