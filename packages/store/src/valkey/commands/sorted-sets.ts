import type { Implementations } from '@ebbcache/commands';
import type { Context } from '../context';
import { addMembers, removeMembers } from '../member-writes';
import { asScored } from '../reads/member-pages';
import { readMembers } from '../reads/members';
import { scoreOf } from '../reads/values';
import { asNumber } from '../transport/call';

const SORTED_SET = { count: 'ZCARD', add: 'ZADD', remove: 'ZREM' };

export const SORTED_SETS = {
  zcard: ({ router }, { key }) => router.read(key, ['ZCARD', key], asNumber),
  zrange: (context, args, caller) => readMembers(context, { ...args, type: 'ZSET' }, asScored, caller),
  zscore: ({ router }, { key, member }) =>
    router.read(key, ['ZSCORE', key, member], (reply) => (reply === null ? null : scoreOf(String(reply)))),
  zadd(context, { key, members }) {
    const words = members.map(({ member, score }) => [score, member]);
    return addMembers(context, key, SORTED_SET, words);
  },
  zrem: (context, { key, members }) => removeMembers(context, key, SORTED_SET, members),
} satisfies Partial<Implementations<Context>>;
