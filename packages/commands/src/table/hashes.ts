import { content, field, key, list, record } from '../arguments';
import { read, returns, write } from '../declaration';
import type { StoredMember } from '../results';
import type { Text } from '../text';

export const HASH_COMMANDS = {
  hlen: read({ description: 'How many fields the hash has.', args: { key }, returns: returns<number>('Int') }),
  hget: read({
    description: "A field's value, or null.",
    args: { key, field },
    returns: returns<Text | null>('String'),
  }),
  hgetall: read({
    description: 'All fields, in no set order.',
    args: { key },
    returns: returns<Iterable<StoredMember>>('[HashField!]'),
  }),
  hset: write({
    description: 'How many fields were new.',
    args: { key, fields: list(record('HashFieldInput', { field, value: content('value') })) },
    returns: returns<number>('Int'),
  }),
  hdel: write({
    description: 'How many of the fields existed.',
    args: { key, fields: list(field) },
    returns: returns<number>('Int'),
  }),
};
