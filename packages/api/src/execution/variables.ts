import type { Sliced } from '@ebbcache/commands';
import {
  coerceInputValue,
  GraphQLError,
  type GraphQLInputType,
  GraphQLString,
  getNullableType,
  isListType,
  isNonNullType,
  typeFromAST,
  type VariableDefinitionNode,
  valueFromAST,
} from 'graphql';
import { RequestErrors } from '../errors';
import { schema } from '../schema';

export type Variables = Readonly<Record<string, unknown>>;

const MAX_ERRORS = 20;
const MAX_SHOWN_LENGTH = 100;
/** Values that are coerced between two pauses. */
const VALUES_PER_STEP = 500;

export interface VariablePlan {
  readonly node: VariableDefinitionNode;
  readonly name: string;
  readonly type: GraphQLInputType;
  /** Only for a list. */
  readonly itemType: GraphQLInputType | undefined;
  readonly defaultValue: unknown;
  readonly isString: boolean;
}

export function planVariable(node: VariableDefinitionNode): VariablePlan {
  // Validation has seen to it that this is an input type.
  const type = typeFromAST(schema, node.type) as GraphQLInputType;
  const nullable = getNullableType(type);
  return {
    node,
    name: node.variable.name.value,
    type,
    itemType: isListType(nullable) ? nullable.ofType : undefined,
    defaultValue: valueFromAST(node.defaultValue, type),
    isString: nullable === GraphQLString,
  };
}

/** True if coercing would change nothing, as for most reads. Nothing that an object inherits is a string. */
export function areAllStrings(plans: readonly VariablePlan[], given: Variables): boolean {
  for (const { name, isString } of plans) if (!isString || typeof given[name] !== 'string') return false;
  return true;
}

/** As graphql-js's `getVariableValues`, but a long list is coerced in slices. Throws RequestErrors. */
export function* coerceVariables(plans: readonly VariablePlan[], given: Variables): Sliced<Variables> {
  // A variable may be named __proto__.
  const coerced: Record<string, unknown> = Object.create(null);
  let errors: GraphQLError[] | undefined;
  for (const plan of plans) {
    const { name, type, itemType, defaultValue } = plan;
    const value = Object.hasOwn(given, name) ? given[name] : undefined;
    try {
      if (itemType && Array.isArray(value)) coerced[name] = yield* coerceItems(plan, itemType, value);
      else if (value != null) coerced[name] = coerce(plan, type, value);
      else if (value === undefined && defaultValue !== undefined) coerced[name] = defaultValue;
      else if (isNonNullType(type)) throw missing(plan, value);
      else if (value === null) coerced[name] = null;
    } catch (error) {
      if (!(error instanceof GraphQLError)) throw error;
      errors ??= [];
      if (errors.push(error) === MAX_ERRORS) break;
    }
    if (typeof value === 'object') yield;
  }
  if (errors) throw new RequestErrors(errors);
  return coerced;
}

function* coerceItems(plan: VariablePlan, itemType: GraphQLInputType, given: readonly unknown[]): Sliced<unknown[]> {
  const items: unknown[] = [];
  let values = 0;
  for (const item of given) {
    items.push(coerce(plan, itemType, item, items.length));
    // An object may hold lists of its own.
    values += typeof item === 'object' ? VALUES_PER_STEP / 16 : 1;
    if (values < VALUES_PER_STEP) continue;
    values = 0;
    yield;
  }
  return items;
}

function coerce({ node, name }: VariablePlan, type: GraphQLInputType, value: unknown, index?: number): unknown {
  // It stops at the first error, and prints no object: graphql-js would print a huge one for each of its wrong fields.
  const refuse = (path: readonly (string | number)[], invalid: unknown, error: GraphQLError): never => {
    const steps = index === undefined ? path : [index, ...path];
    const place = steps.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
    const shown =
      typeof invalid === 'object' && invalid ? '' : ` ${JSON.stringify(invalid)?.slice(0, MAX_SHOWN_LENGTH)}`;
    const message = `Variable "$${name}" got invalid value${shown}${place && ` at "${name}${place}"`}; ${error.message}`;
    throw new GraphQLError(message, { nodes: node });
  };
  return coerceInputValue(value, type, refuse, !isWorthSuggestions(value));
}

/** "Did you mean" takes time for each character of a wrong name, and names lie no deeper than an object's fields. */
function isWorthSuggestions(value: unknown): boolean {
  const isShort = (part: unknown): boolean => typeof part !== 'string' || part.length <= MAX_SHOWN_LENGTH;
  if (typeof value !== 'object' || value === null) return isShort(value);
  for (const name in value) {
    const part = (value as Variables)[name];
    if (!isShort(name) || !isShort(part)) return false;
  }
  return true;
}

function missing({ node, name, type }: VariablePlan, value: null | undefined): GraphQLError {
  const message =
    value === null
      ? `Variable "$${name}" of non-null type "${type}" must not be null.`
      : `Variable "$${name}" of required type "${type}" was not provided.`;
  return new GraphQLError(message, { nodes: node });
}
