import type { Argument, Arguments, Shape } from '@ebbcache/commands';
import type { InputFieldMap, InputType, InputTypeParam } from '@pothos/core';
import { type BuilderTypes, builder } from './builder';

type Choice = Extract<Shape, { kind: 'choice' }>;
type Fields = Pick<PothosSchemaTypes.InputFieldBuilder<BuilderTypes, 'Arg' | 'InputObject'>, 'field'>;

const namedTypes = new Map<string, InputType<BuilderTypes>>();

/** The GraphQL form of declared arguments. */
export function inputFieldsOf(args: Arguments, t: Fields): InputFieldMap {
  const fieldOf = ({ shape, isRequired, defaultValue, description }: Argument) =>
    // Pothos ties the type of a default to that of its field, which the declaration has checked already.
    t.field({ type: inputTypeOf(shape), required: isRequired, description, defaultValue: defaultValue as never });
  return Object.fromEntries(Object.entries(args).map(([name, argument]) => [name, fieldOf(argument)]));
}

function inputTypeOf(shape: Shape): InputTypeParam<BuilderTypes> {
  if (shape.kind === 'scalar') return shape.name;
  if (shape.kind === 'list') return [inputTypeOf(shape.item.shape) as InputType<BuilderTypes>];
  if (shape.kind === 'choice') return enumOf(shape);
  return once(shape.name, () => builder.inputType(shape.name, { fields: (t) => inputFieldsOf(shape.fields, t) }));
}

export function enumOf({ name, values }: Choice): PothosSchemaTypes.EnumRef<BuilderTypes, string> {
  const described = Object.entries(values).map(([value, description]) => [value, { description }] as const);
  return once(name, () => builder.enumType(name, { values: Object.fromEntries(described) }));
}

function once<Type extends InputType<BuilderTypes>>(name: string, create: () => Type): Type {
  if (!namedTypes.has(name)) namedTypes.set(name, create());
  return namedTypes.get(name) as Type;
}
