import type { Feed, Sliced } from '@ebbcache/commands';
import SchemaBuilder from '@pothos/core';
import { GraphQLError, Kind, print } from 'graphql';
import { GraphQLDateTimeISO, GraphQLSafeInt } from 'graphql-scalars';
import type { Context } from '../context';

interface Types {
  Context: Context;
  DefaultFieldNullability: false;
  Scalars: {
    SafeInt: { Input: number; Output: number };
    /** Milliseconds since 1970. */
    DateTime: { Input: number; Output: number };
    ByteSize: { Input: string | number; Output: never };
  };
}

export type BuilderTypes = PothosSchemaTypes.ExtendDefaultTypes<Types>;

export const builder = new SchemaBuilder<Types>({ defaultFieldNullability: false });

builder.queryType({});
builder.mutationType({});
builder.subscriptionType({});

/** graphql-scalars prints the value that it refuses, and not every object can be printed. */
function primitive(value: unknown, typeName: string): unknown {
  if (typeof value === 'object') throw new GraphQLError(`${typeName} cannot represent a list or an object.`);
  return value;
}

builder.scalarType('SafeInt', {
  description: 'An integer within ±(2^53 − 1), sent as a JSON number.',
  serialize: (value) => GraphQLSafeInt.serialize(value),
  parseValue: (value) => Number(GraphQLSafeInt.parseValue(primitive(value, 'SafeInt'))),
  parseLiteral: (node) => Number(GraphQLSafeInt.parseLiteral(node)),
});

builder.scalarType('DateTime', {
  description: 'An instant in ISO 8601 with an offset, to the millisecond.',
  serialize: (timeMs) => new Date(timeMs).toISOString(),
  parseValue(text) {
    const timeMs = GraphQLDateTimeISO.parseValue(primitive(text, 'DateTime')).getTime();
    // The library lets a leap second through, which a Date cannot hold.
    if (Number.isNaN(timeMs)) throw new GraphQLError(`DateTime cannot represent ${JSON.stringify(text)}.`);
    return timeMs;
  },
});

// The text is read with the setting that it is for, so that an error can name that setting.
builder.scalarType('ByteSize', {
  description: 'A number of bytes, or text such as "4gb", "512 MiB" or "1.5GB".',
  serialize: (size) => size,
  parseValue(size) {
    if (typeof size === 'string' || typeof size === 'number') return size;
    throw new GraphQLError('ByteSize takes a number or text.');
  },
  parseLiteral(node) {
    if (node.kind === Kind.STRING) return node.value;
    if (node.kind === Kind.INT || node.kind === Kind.FLOAT) return Number(node.value);
    throw new GraphQLError(`ByteSize takes a number or text, not ${print(node)}.`, { nodes: node });
  },
});

export const NAMESPACE_HELP = `Omitted, it is the credential's namespace if it has just one, or else "default".`;

export const namespaceArgs = builder.args((t) => ({
  namespace: t.string({ description: NAMESPACE_HELP }),
}));

// Our executor also takes feeds and sliced work, which Pothos's types, being those of graphql-js, do not know.
export const asSubscription = <T>(feed: Feed<T>): AsyncIterable<T> => feed as unknown as AsyncIterable<T>;
export const asResult = <T>(work: Sliced<T>): T => work as T;
