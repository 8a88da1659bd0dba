import {
  type ArgsOf,
  COMMAND_NAMES,
  COMMANDS,
  type CommandName,
  type Entry,
  mapOutcome,
  type Outcome,
} from '@ebbcache/commands';
import { type Context, type NamespaceArgument, namespaceOf } from '../context';
import { builder, namespaceArgs } from './builder';
import { inputFieldsOf } from './command-arguments';
import type { PlacedEntry } from './command-results';
import './command-results';

// A root field for each command in the table. Its resolver only hands it to the dispatcher, which has all the rules.

type Resolver = (root: unknown, args: NamespaceArgument, context: Context) => Outcome<unknown>;

const TYPE_NOTATION = /^(\[)?(\w+)(!\]|\])?(!)?$/;

function resolverOf(name: CommandName): Resolver {
  const dispatch: Resolver = (_root, args, context) =>
    context.services.dispatcher.dispatch(context, args.namespace, name, args as ArgsOf<CommandName>);
  if (COMMANDS[name].returns.type !== 'Entry') return dispatch;
  return (root, args, context) => {
    const outcome = dispatch(root, args, context) as Outcome<Entry>;
    const namespace = namespaceOf(context, args).name;
    return mapOutcome(outcome, ({ key, value, expiresAtMs }): PlacedEntry => ({ namespace, key, value, expiresAtMs }));
  };
}

function outputOf(notation: string) {
  const [, isList, name, listEnd, isRequired] = TYPE_NOTATION.exec(notation) ?? [];
  return isList
    ? { type: [name], nullable: { list: !isRequired, items: listEnd === ']' } }
    : { type: name, nullable: !isRequired };
}

for (const name of COMMAND_NAMES) {
  const { description, access, isSubscription, asMutation, args, returns } = COMMANDS[name];
  // Pothos cannot follow a type that is given by its name. The contract's tests hold each result to its declaration.
  const field = (rest: object): never =>
    ({
      description,
      args: { ...namespaceArgs, ...builder.args((t) => inputFieldsOf(args, t)) },
      extensions: { command: name },
      ...outputOf(returns.type),
      ...rest,
    }) as never;
  const resolve = resolverOf(name);
  if (isSubscription) builder.subscriptionField(name, (t) => t.field(field({ subscribe: resolve, resolve: itemOf })));
  else if (access === 'READ') builder.queryField(name, (t) => t.field(field({ resolve })));
  else builder.mutationField(name, (t) => t.field(field({ resolve })));
  if (asMutation) builder.mutationField(name, (t) => t.field(field({ resolve, description: asMutation })));
}

/** The last item from a namespace that was deleted gives way to the error that says so. */
function itemOf(item: unknown, args: NamespaceArgument, context: Context): unknown {
  namespaceOf(context, args);
  return item;
}
