import { ATOMIC_LIMITS } from '@ebbcache/commands';
import { DirectiveLocation, GraphQLDirective } from 'graphql';

export const AtomicDirective = new GraphQLDirective({
  name: 'atomic',
  description: `The operation's fields, at most ${ATOMIC_LIMITS.commands} commands in one namespace, run with no other command between them. If one has a bad argument, none runs. As in MULTI, one that fails while running undoes no other.`,
  locations: [DirectiveLocation.QUERY, DirectiveLocation.MUTATION],
});
