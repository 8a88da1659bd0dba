import { subscribeOverSse } from '../../../../test/support/http';
import type { Answer } from '../../../../test/support/server';
import { connectClient } from '../../../../test/support/websocket';
import type { InProcess } from '../support/in-process';

export interface GrantInput {
  namespace?: string;
  prefix?: string;
  access?: string;
  stats?: boolean;
}

/** The server as one credential reaches it. */
export function as(server: InProcess, token: string) {
  const target = { ...server, token };
  const post = (params: object) => server.post(params, { authorization: `Bearer ${token}` });
  const send = async (query: string, variables?: object) => (await (await post({ query, variables })).json()) as Answer;
  const mint = (grants: GrantInput[], ttl = 900) =>
    send('mutation ($grants: [GrantInput!]!, $ttl: Int!) { createToken(grants: $grants, ttl: $ttl) { token } }', {
      grants,
      ttl,
    });
  return {
    ...target,
    post,
    send,
    mint,
    withToken: async (grants: GrantInput[], ttl?: number) =>
      as(server, (await mint(grants, ttl)).data.createToken.token),
    overSocket: (query: string) => connectClient(target).subscribe(query),
    overSse: (query: string) => subscribeOverSse(target, query),
  };
}

export const asAdmin = (server: InProcess) => as(server, server.token);

export async function withApiKey(server: InProcess, access: string, namespaces?: string[]) {
  const { data } = await server.send(
    `mutation ($namespaces: [String!]) {
      createApiKey(name: "test", access: ${access}, namespaces: $namespaces) { secret apiKey { id } }
    }`,
    { namespaces },
  );
  const revoke = () => server.send(`mutation { revokeApiKey(id: "${data.createApiKey.apiKey.id}") }`);
  return { ...as(server, data.createApiKey.secret), revoke };
}
