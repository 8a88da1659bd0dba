import { Valkey } from 'iovalkey';

// What one would write in place of ebbcache: over Valkey with iovalkey's defaults or, without a port, over a Map.

const port = Number(process.env.BENCH_VALKEY_PORT);
const cache = port ? new Valkey(port, '127.0.0.1') : new Map<string, string>();

export const typeDefs = `
  type Query { get(key: String!): String }
  type Mutation { set(key: String!, value: String!): Boolean }
`;

export const resolvers = {
  Query: { get: (_: unknown, { key }: { key: string }) => cache.get(key) },
  Mutation: {
    set: async (_: unknown, { key, value }: { key: string; value: string }) => Boolean(await cache.set(key, value)),
  },
};
