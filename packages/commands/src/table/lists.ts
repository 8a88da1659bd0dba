import { content, int, key, list } from '../arguments';
import { read, returns, write } from '../declaration';
import type { Text } from '../text';
import { rangeArgs } from './ranges';

export type Side = 'left' | 'right';

const push = (side: Side) =>
  write({
    description: `Adds each value in turn at the ${side} end. Returns the new length.`,
    args: { key, values: list(content('value')) },
    returns: returns<number>('Int'),
  });

const pop = (side: Side) =>
  write({
    description: `Removes the item at the ${side} end and returns it, or null.`,
    args: { key },
    returns: returns<Text | null>('String'),
  });

export const LIST_COMMANDS = {
  llen: read({ description: 'How many items the list has.', args: { key }, returns: returns<number>('Int') }),
  lrange: read({
    description: 'The items from `start` to `stop`.',
    args: { key, ...rangeArgs },
    returns: returns<Iterable<Text>>('[String!]'),
  }),
  lpush: push('left'),
  rpush: push('right'),
  lpop: pop('left'),
  rpop: pop('right'),
  ltrim: write({
    description: 'Keeps only the items from `start` to `stop`.',
    args: { key, start: int, stop: int },
    returns: returns<true>('Boolean'),
  }),
};
