import { type Implementations, WHOLE_RANGE } from '@ebbcache/commands';
import type { Context } from '../context';
import { addMembers, removeMembers } from '../member-writes';
import { lookUpMembers } from '../reads/member-lookups';
import { asName } from '../reads/member-pages';
import { readMembers } from '../reads/members';
import { asBoolean, asNumber } from '../transport/call';

const SET = { count: 'SCARD', add: 'SADD', remove: 'SREM' };

export const SETS = {
  scard: ({ router }, { key }) => router.read(key, ['SCARD', key], asNumber),
  smembers: (context, { key }, caller) => readMembers(context, { key, type: 'SET', ...WHOLE_RANGE }, asName, caller),
  sismember: ({ router }, { key, member }) => router.read(key, ['SISMEMBER', key, member], asBoolean),
  smismember: (context, args) => lookUpMembers(context, args, ['SCARD', 'SMISMEMBER'], asBoolean),
  sadd(context, args) {
    const words = args.members.map((member) => [member]);
    return addMembers(context, args, SET, words);
  },
  srem: (context, { key, members }) => removeMembers(context, key, SET, members),
} satisfies Partial<Implementations<Context>>;
