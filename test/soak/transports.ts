import { Agent, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { type Answer, TEST_TOKEN } from '../support/server';
import { Lost, type Send } from './lossy-worker';

export interface Transport {
  send: Send;
  /** Drops the connection. The next operation opens another. */
  drop(): void;
}

const authorization = `Bearer ${TEST_TOKEN}`;

/** A write that the policy finds no room for is refused whole, which the model treats as it does a lost one. */
function valueIn({ data, errors }: Answer): unknown {
  if (errors?.[0].extensions?.code === 'OUT_OF_MEMORY') throw new Lost();
  if (errors) throw new Error(JSON.stringify(errors));
  return Object.values(data)[0];
}

const asLost = (): Promise<never> => Promise.reject(new Lost());

export function overHttp(port: number): Transport {
  const agent = new Agent({ keepAlive: true });
  const headers = { authorization, 'content-type': 'application/json' };
  const post = (body: string) =>
    new Promise<Answer>((resolve, reject) => {
      request({ host: '127.0.0.1', port, path: '/graphql', method: 'POST', agent, headers }, (response) =>
        resolve(json(response) as Promise<Answer>),
      )
        .on('error', reject)
        .end(body);
    });
  return {
    send: (query, variables) => post(JSON.stringify({ query, variables })).then(valueIn, asLost),
    drop: () => agent.destroy(),
  };
}

/** With subscriptions open beside its operations, as a page has. */
export function overSocket(port: number, namespace: string): Transport {
  let client: ReturnType<typeof createClient> | undefined;
  function connect() {
    const opened = createClient({
      url: `ws://127.0.0.1:${port}/graphql`,
      webSocketImpl: WebSocket,
      connectionParams: { authorization },
      retryAttempts: 0,
    });
    const ignore = { next() {}, error() {}, complete() {} };
    opened.subscribe({ query: `subscription { stats(namespace: "${namespace}", intervalMs: 200) { keys } }` }, ignore);
    opened.subscribe(
      { query: `subscription { keyEvents(namespace: "${namespace}", kinds: [EXPIRED]) { events { key } } }` },
      ignore,
    );
    return opened;
  }
  function drop(): void {
    Promise.resolve(client?.dispose()).catch(() => undefined);
    client = undefined;
  }
  async function run(query: string, variables: object): Promise<Answer> {
    client ??= connect();
    for await (const answer of client.iterate({ query, variables: { ...variables } })) return answer as Answer;
    throw new Lost();
  }
  return { send: (query, variables) => run(query, variables).then(valueIn, () => asLost().finally(drop)), drop };
}
