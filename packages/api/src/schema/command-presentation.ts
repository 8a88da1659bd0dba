import { COMMANDS, type CommandName, type Encoding, type Entry, type Text } from '@ebbcache/commands';
import { type Context, type NamespaceArgument, namespaceOf } from '../context';
import { SharedBytes, StoredBytes } from '../execution/stored-bytes';

// What a command's result needs for GraphQL beyond its type: the encoding that was asked for, and an Entry's id.

interface Arguments extends NamespaceArgument {
  encoding?: Encoding | null;
}

export type PresentedValue = Text | StoredBytes | SharedBytes | null;

export interface PresentedEntry extends Omit<Entry, 'value'> {
  id: string;
  value: PresentedValue;
}

const sharedEntries = {
  UTF8: new WeakMap<Entry, PresentedEntry>(),
  BASE64: new WeakMap<Entry, PresentedEntry>(),
};

/** False where the result can be written as it is. */
export function needsPresenting(name: CommandName, { encoding }: Arguments): boolean {
  return encoding === 'BASE64' || COMMANDS[name].returns.type === 'Entry';
}

export function presentResult(name: CommandName, result: unknown, args: Arguments, context: Context): unknown {
  const { type } = COMMANDS[name].returns;
  if (result === null || !needsPresenting(name, args)) return result;
  const encoded = (value: Text | null): PresentedValue =>
    value !== null && args.encoding === 'BASE64' ? new StoredBytes(value, 'BASE64') : value;
  if (type === 'String') return encoded(result as Text);
  if (type === '[String]') return (result as (Text | null)[]).map(encoded);
  if (typeof result !== 'object' || !('value' in result)) return result;
  const value = encoded(result.value as Text | null);
  return type === 'Entry'
    ? entryOf(result as Entry, value, namespaceOf(context, args).name, args)
    : { ...result, value };
}

/** For an item of a subscription. All readers of one entry share the encoding of its value. */
export function presentItem(name: CommandName, item: unknown, args: Arguments, context: Context): unknown {
  // The last item from a namespace that was deleted gives way to the error that says so.
  const namespace = namespaceOf(context, args).name;
  if (COMMANDS[name].returns.type !== '[Entry!]!') return item;
  const encoding = args.encoding ?? 'UTF8';
  return (item as Entry[]).map((entry) => {
    let presented = sharedEntries[encoding].get(entry);
    if (!presented) {
      const value = entry.value === null ? null : new SharedBytes(new StoredBytes(entry.value, encoding));
      presented = entryOf(entry, value, namespace, args);
      sharedEntries[encoding].set(entry, presented);
    }
    return presented;
  });
}

/** A namespace's name has no colon or slash, so no two ids are alike. A client's cache must not mix the encodings. */
function entryOf(
  { key, expiresAtMs }: Entry,
  value: PresentedValue,
  namespace: string,
  args: Arguments,
): PresentedEntry {
  return { id: `${namespace}${args.encoding === 'BASE64' ? '/base64' : ''}:${key}`, key, value, expiresAtMs };
}
