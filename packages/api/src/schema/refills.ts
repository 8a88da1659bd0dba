import { type Answer, badInput, type Cancel, type Claim, mapAnswer } from '@ebbcache/commands';
import { assertLive } from '../access/checks';
import { type Context, type NamespaceArgument, namespaceOf, storeOf } from '../context';
import { LIMITS, tooLarge, withinListLimit } from '../limits/limits';
import { builder, keyArgs, namespaceArgs } from './builder';

interface ClaimArguments extends NamespaceArgument {
  key: string;
  leaseMs: number;
  waitMs: number;
  tags?: string[] | null;
}

const ClaimType = builder.objectRef<Claim>('Claim').implement({
  description:
    'With a lease: compute, then `set(lease:)`. With neither field: someone else is computing and the wait ran out.',
  fields: (t) => ({
    value: t.exposeString('value', { nullable: true }),
    lease: t.exposeString('lease', { nullable: true }),
  }),
});

builder.mutationFields((t) => ({
  claim: t.field({
    description:
      'Reads a key and, where it needs computing, picks one caller to do it. `tags` are those its value will carry.',
    type: ClaimType,
    nullable: true,
    args: {
      ...keyArgs,
      leaseMs: t.arg.int({ required: true, defaultValue: 10_000 }),
      waitMs: t.arg.int({ required: true, defaultValue: 0 }),
      tags: t.arg.stringList(),
    },
    resolve(_root, args, context, info) {
      context.budget.assertRoom();
      return mapAnswer(claim(context, args), (answer) => {
        context.budget.chargeObjects(info, 1, { value: answer.value?.length ?? 0 });
        return answer;
      });
    },
  }),
  release: t.boolean({
    description: 'Gives a lease up, so that a waiting caller takes over. False if it had ended.',
    nullable: true,
    args: { ...keyArgs, lease: t.arg.string({ required: true }) },
    resolve: (_root, args, context) => storeOf(context, args).release(args.key, args.lease),
  }),
  invalidate: t.field({
    description: 'Removes every key with one of the tags. Returns how many.',
    type: 'SafeInt',
    nullable: true,
    args: { ...namespaceArgs, tags: t.arg.stringList({ required: true }) },
    resolve(_root, args, context) {
      const { id, store } = namespaceOf(context, args);
      return store.invalidate(withinListLimit(args.tags, 'tags'), context.credential.prefixes(id, 'WRITE'));
    },
  }),
}));

function claim(context: Context, args: ClaimArguments): Answer<Claim> {
  const { services, credential, connection } = context;
  if (args.waitMs < 0) throw badInput(`waitMs must be 0 or more, and is ${args.waitMs}.`);
  if (args.waitMs > LIMITS.waitMsPerRequest) {
    throw tooLarge(`waitMs is ${args.waitMs}; a request waits at most ${LIMITS.waitMsPerRequest} ms.`);
  }
  // A lease for a caller who has left would hold the others up until it timed out.
  if (connection.isOver) return { value: null, lease: null };
  const lifetimes = [connection, credential.facts.lifetime, services.serving];
  const waitLeftMs = lifetimes.some(({ isOver }) => isOver) ? 0 : LIMITS.waitMsPerRequest - context.waitedMs;
  const onAbandon = (listener: () => void): Cancel => {
    const cancels = lifetimes.map((lifetime) => lifetime.onEnd(listener));
    return () => {
      for (const cancel of cancels) cancel();
    };
  };
  const request = { ...args, waitMs: Math.min(args.waitMs, waitLeftMs), onAbandon };
  const answer = storeOf(context, args).claim(args.key, request);
  if (!(answer instanceof Promise)) return answer;
  const startMs = services.runtime.monotonicMs();
  return answer.finally(() => {
    context.waitedMs += services.runtime.monotonicMs() - startMs;
    assertLive(credential);
  });
}
