import { flag, key, list, record, score, withDefault } from '../arguments';
import { read, returns, write } from '../declaration';
import type { StoredMember } from '../results';
import { rangeArgs } from './ranges';
import { member, removeMembers } from './sets';

export const SORTED_SET_COMMANDS = {
  zcard: read({ description: 'How many members the sorted set has.', args: { key }, returns: returns<number>('Int') }),
  zrange: read({
    description:
      'The members from `start` to `stop`, by score and then by their UTF-8 bytes. `rev` reverses that order.',
    args: { key, ...rangeArgs, rev: withDefault(flag, false) },
    returns: returns<Iterable<StoredMember>>('[ScoredMember!]'),
  }),
  zscore: read({
    description: "A member's score, or null.",
    args: { key, member },
    returns: returns<number | null>('Float'),
  }),
  zadd: write({
    description: 'How many members were new. One that is there takes the new score.',
    args: { key, members: list(record('ScoredMemberInput', { member, score })) },
    returns: returns<number>('Int'),
  }),
  zrem: removeMembers,
};
