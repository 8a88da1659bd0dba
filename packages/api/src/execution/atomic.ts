import { CacheError, type ErrorCode, type Sliced } from '@ebbcache/commands';
import { cannotBeAtomic, RefusedCommand, type SentCommand } from '@ebbcache/dispatch';
import { GraphQLError } from 'graphql';
import type { Context } from '../context';
import { RequestErrors } from '../errors';
import { presentResult } from '../schema/command-presentation';
import type { FieldPlan } from './field-plan';
import type { Variables } from './variables';

/** These can come after the commands have run. */
const LATE_FAILURES: readonly ErrorCode[] = ['BACKEND_UNAVAILABLE', 'STORAGE_FAILED'];

/** The value of each root field of an operation with @atomic. Throws RequestErrors if none of them ran. */
export function* resolveAtomically(
  fields: readonly FieldPlan[],
  variables: Variables,
  context: Context,
): Sliced<unknown[]> {
  // Client caches add __typename wherever they can.
  const commandFields = fields.filter(({ name }) => name !== '__typename');
  const commands: SentCommand[] = [];
  for (const field of commandFields) {
    commands.push(commandOf(field, variables));
    yield;
  }
  let results: unknown[];
  try {
    results = yield* context.services.dispatcher.dispatchAtomically(context, commands);
  } catch (error) {
    if (!(error instanceof CacheError) || LATE_FAILURES.includes(error.code)) throw error;
    throw refusal(error, error instanceof RefusedCommand ? commandFields[error.index] : undefined);
  }
  let next = 0;
  return fields.map((field) => {
    if (field !== commandFields[next]) return field.resolve(undefined, variables, context);
    const [{ name, args }, result] = [commands[next], results[next++]];
    return result instanceof Error ? result : presentResult(name, result, args, context);
  });
}

function commandOf(field: FieldPlan, variables: Variables): SentCommand {
  try {
    if (!field.command) throw cannotBeAtomic(field.name, 'only commands on keys can');
    const args = field.argumentsFor(variables);
    return { namespace: args.namespace as string | undefined, name: field.command, args };
  } catch (error) {
    throw refusal(error as Error, field);
  }
}

function refusal(cause: Error, field: FieldPlan | undefined): RequestErrors {
  const code = cause instanceof CacheError ? cause.code : 'BAD_USER_INPUT';
  const details = cause instanceof CacheError ? cause.details : undefined;
  const message = `Nothing ran${field ? `, because of the field "${field.responseName}"` : ''}. ${cause.message}`;
  const originalError = new CacheError(code, message, details);
  return new RequestErrors([new GraphQLError(message, { nodes: field?.nodes[0], originalError })]);
}
