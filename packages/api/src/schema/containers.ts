import { type Answer, type ContainerType, mapAnswer, type Range } from '@ebbcache/commands';
import type { Member, NamedType } from '@ebbcache/store';
import type { GraphQLResolveInfo } from 'graphql';
import { type Context, type NamespaceArgument, storeOf } from '../context';
import { withinListLimit } from '../limits/limits';
import { builder, keyArgs } from './builder';

// What the fields of hashes, lists, sets and sorted sets have in common.

interface KeyArguments extends NamespaceArgument {
  key: string;
}

export const ALL: Range = { start: 0, stop: -1 };

export const rangeArgs = builder.args((t) => ({
  ...keyArgs,
  start: t.int({ required: true, defaultValue: ALL.start }),
  stop: t.int({ required: true, defaultValue: ALL.stop, description: 'Included. Negative counts from the end.' }),
}));

export function sizeField(name: string, type: ContainerType, description: string): void {
  builder.queryField(name, (t) =>
    t.int({
      description,
      nullable: true,
      args: keyArgs,
      resolve: (_root, args, context) => storeOf(context, args).countMembers(args.key, type),
    }),
  );
}

export function removeField(name: string, type: NamedType): void {
  builder.mutationField(name, (t) =>
    t.int({
      description: 'How many of the members existed.',
      nullable: true,
      args: { ...keyArgs, members: t.arg.stringList({ required: true }) },
      resolve: (_root, args, context) =>
        storeOf(context, args).removeMembers(args.key, type, withinListLimit(args.members, 'members')),
    }),
  );
}

export function readMember(
  context: Context,
  args: KeyArguments,
  type: NamedType,
  name: string,
): Answer<Member[1] | null> {
  return storeOf(context, args).readMember(args.key, type, name);
}

export function readNames(context: Context, args: KeyArguments, type: ContainerType, range: Range): Answer<string[]> {
  context.budget.assertRoom();
  const members = storeOf(context, args).readMembers(args.key, type, range, context.budget);
  return mapAnswer(members, (found) => found.map(([name]) => name));
}

/** For a field whose objects show each member's name in `nameField`, and its payload in `value` or `score`. */
export function readObjects(
  context: Context,
  args: KeyArguments,
  type: NamedType,
  range: Range,
  info: GraphQLResolveInfo,
  nameField: string,
): Answer<Member[]> {
  const { budget } = context;
  budget.assertRoom();
  return mapAnswer(storeOf(context, args).readMembers(args.key, type, range, budget), (members) => {
    const textBytes = { [nameField]: 0, value: 0 };
    for (const [name, payload] of members) {
      textBytes[nameField] += name.length;
      if (typeof payload === 'string') textBytes.value += payload.length;
    }
    // The text was charged once as it was read, and is now charged for each field that shows it.
    budget.spentBytes -= textBytes[nameField] + textBytes.value;
    budget.chargeObjects(info, members.length, textBytes);
    return members;
  });
}
