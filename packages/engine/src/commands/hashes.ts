import { type Text, WHOLE_RANGE } from '@ebbcache/commands';
import type { SomeCommands } from './context';
import { openForRead, putMembers, removeMembers } from './members';
import { readRange } from './read-range';

export const HASH_COMMANDS = {
  hlen: ({ keyspace }, { key }) => openForRead(keyspace, key, 'HASH').size,

  hget: ({ keyspace }, { key, field }, { reply }) =>
    (openForRead(keyspace, key, 'HASH').payloadOf(field, reply) as Text | undefined) ?? null,

  hgetall: ({ keyspace }, { key }, caller) => readRange(keyspace, key, 'HASH', WHOLE_RANGE, caller),

  hset: (context, { key, fields }) =>
    putMembers(
      context,
      key,
      'HASH',
      fields.map(({ field, value }) => [field, value]),
    ),

  hdel: (context, { key, fields }) => removeMembers(context, key, 'HASH', fields),
} satisfies SomeCommands;
