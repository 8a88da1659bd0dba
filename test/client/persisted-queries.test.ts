import { createHash } from 'node:crypto';
import { ApolloClient, gql, HttpLink, InMemoryCache } from '@apollo/client';
import { PersistedQueryLink } from '@apollo/client/link/persisted-queries';
import { expect, test } from 'vitest';
import { useServer } from './support/clients';

const server = useServer();
const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

test.each([false, true])(
  "Apollo's persisted-query link falls back after one try, by GET: %s",
  async (useGETForHashedQueries) => {
    await server().data('mutation { set(key: "k", value: "v") }');
    let requests = 0;
    const http = new HttpLink({
      uri: `${server().url}/graphql`,
      headers: { authorization: server().headers.authorization },
      fetch(input, init) {
        requests++;
        return fetch(input, init);
      },
    });
    const link = new PersistedQueryLink({ sha256, useGETForHashedQueries }).concat(http);
    const client = new ApolloClient({ link, cache: new InMemoryCache() });

    expect((await client.query({ query: gql('query Read { get(key: "k") }') })).data).toEqual({ get: 'v' });
    expect((await client.mutate({ mutation: gql('mutation Count { incr(key: "n") }') })).data).toEqual({ incr: 1 });
    expect(requests).toBe(3);
  },
);
