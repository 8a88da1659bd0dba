// The ordinary commands that rebuild a key elsewhere.
import {
  type ArgsOf,
  CacheError,
  type CommandName,
  type ContainerType,
  PEEK_BYTES,
  type StoredMember,
  type Text,
} from '@ebbcache/commands';
import { quote } from './names';

const MEMBERS_PER_WRITE = 1000;

export type Command = { [Name in CommandName]: { readonly name: Name; readonly args: ArgsOf<Name> } }[CommandName];

/** Each takes about a millisecond to send. */
export function* batchesOf(members: Iterable<StoredMember | Text>): Iterable<StoredMember[]> {
  let batch: StoredMember[] = [];
  let length = 0;
  for (const member of members) {
    const [name, payload] = Array.isArray(member) ? member : [member, ''];
    length += name.length + (payload.length ?? 0);
    if (batch.push([name, payload]) < MEMBERS_PER_WRITE && length < PEEK_BYTES) continue;
    yield batch;
    batch = [];
    length = 0;
  }
  if (batch.length > 0) yield batch;
}

export const namesOf = (batch: readonly StoredMember[]): string[] => batch.map(([name]) => String(name));

export function addingMembers(key: string, type: ContainerType, batch: readonly StoredMember[]): Command {
  const names = namesOf(batch);
  if (type === 'LIST') return { name: 'rpush', args: { key, values: names } };
  if (type === 'SET') return { name: 'sadd', args: { key, members: names } };
  if (type === 'HASH') {
    return { name: 'hset', args: { key, fields: names.map((field, n) => ({ field, value: String(batch[n][1]) })) } };
  }
  const members = names.map((member, n) => ({ member, score: batch[n][1] as number }));
  return { name: 'zadd', args: { key, members } };
}

export function settingString(
  key: string,
  value: Text,
  expiresAt: number | null,
  annotation?: Pick<ArgsOf<'set'>, 'tags' | 'refreshAfter' | 'costMs'>,
): Command {
  const expiry = expiresAt === null ? { persist: true } : { expiresAt };
  return { name: 'set', args: { key, value, ...expiry, ...annotation } };
}

export function settingDeadline(key: string, expiresAt: number | null): Command {
  return expiresAt === null ? { name: 'persist', args: { key } } : { name: 'expire', args: { key, expiresAt } };
}

/** A refusal, with the key that it was about. */
export function notCopied(key: string, error: unknown): unknown {
  if (!(error instanceof CacheError)) return error;
  return new CacheError(error.code, `The key ${quote(key)} was not copied. ${error.message}`);
}
