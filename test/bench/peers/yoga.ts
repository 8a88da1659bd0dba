import { createSchema, createYoga } from 'graphql-yoga';
import { listen } from './listen';
import { resolvers, typeDefs } from './schema';

listen(createYoga({ schema: createSchema({ typeDefs, resolvers }) }));
