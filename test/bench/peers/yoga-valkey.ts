import { createSchema, createYoga } from 'graphql-yoga';
import { Valkey } from 'iovalkey';
import { listen } from './listen';

// What one would write in place of ebbcache, with each library's defaults.

const valkey = new Valkey(Number(process.env.BENCH_VALKEY_PORT), '127.0.0.1');

const schema = createSchema({
  typeDefs: `
    type Query { get(key: String!): String }
    type Mutation { set(key: String!, value: String!): Boolean }
  `,
  resolvers: {
    Query: { get: (_, { key }): Promise<string | null> => valkey.get(key) },
    Mutation: { set: async (_, { key, value }): Promise<boolean> => (await valkey.set(key, value)) === 'OK' },
  },
});

const yoga = createYoga({ schema });
listen(yoga);
