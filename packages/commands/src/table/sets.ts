import { content, key, list } from '../arguments';
import { read, returns, write } from '../declaration';
import type { Text } from '../text';
import { assertOneLifespan, newKeyArgs } from './expiry';

export const member = content('member');

export const removeMembers = write({
  description: 'How many of the members existed.',
  args: { key, members: list(member) },
  returns: returns<number>('Int'),
});

export const SET_COMMANDS = {
  scard: read({ description: 'How many members the set has.', args: { key }, returns: returns<number>('Int') }),
  smembers: read({
    description: 'All members, in no set order.',
    args: { key },
    returns: returns<Iterable<Text>>('[String!]'),
  }),
  sismember: read({ args: { key, member }, returns: returns<boolean>('Boolean') }),
  smismember: read({
    description: 'One item per member, in order.',
    args: { key, members: list(member) },
    returns: returns<boolean[]>('[Boolean!]'),
  }),
  sadd: write({
    description: 'How many members were new.',
    args: { key, members: list(member), ...newKeyArgs },
    check: assertOneLifespan,
    adds: ({ members }) => members.map((member) => [member]),
    returns: returns<number>('Int'),
  }),
  srem: removeMembers,
};
