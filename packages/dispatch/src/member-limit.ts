import { tooLarge } from '@ebbcache/commands';
import type { Invocation } from './invocation';

/** A write to a hash, a set or a sorted set is one step, and a member of a large one takes over 10 µs. */
const MAX_MEMBERS_WITH_TOKEN = 2500;

/** For one command, or for those of an atomic operation together. */
export function assertFewMembers(invocations: readonly Invocation[]): void {
  if (invocations[0].request.credential.facts.kind !== 'TOKEN') return;
  const counts = invocations.map(({ declaration, check: { values } }) => {
    const members = values.members ?? values.fields;
    return declaration.writes && Array.isArray(members) ? members.length : 0;
  });
  if (counts.reduce((sum, count) => sum + count) > MAX_MEMBERS_WITH_TOKEN) {
    throw tooLarge(`A browser token writes or removes at most ${MAX_MEMBERS_WITH_TOKEN} members or fields at once.`);
  }
}
