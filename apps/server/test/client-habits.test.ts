import { expect, test } from 'vitest';
import { connectClient } from '../../../test/support/websocket';
import { serveInProcess } from './support/in-process';

const QUERY = '{ __typename }';
const ANSWER = { data: { __typename: 'Query' } };
const PERSISTED = { persistedQuery: { version: 1, sha256Hash: 'a'.repeat(64) } };

test.each(['application/json', 'text/html, application/json', 'text/event-stream'])(
  'what real clients send is understood when they accept %s',
  async (accept) => {
    const server = await serveInProcess();
    const answerTo = async (params: object) => (await server.post(params, { accept })).text();
    for (const more of [{ id: 'AppQuery', doc_id: 1 }, { operationName: '' }, { extensions: PERSISTED }]) {
      expect(await answerTo({ query: QUERY, ...more })).toContain(JSON.stringify(ANSWER));
    }
    expect(await answerTo({ extensions: PERSISTED })).toContain('"message":"PersistedQueryNotSupported"');
  },
);

test('an empty operationName is none over a WebSocket too', async () => {
  expect(await connectClient(await serveInProcess()).send(QUERY, {}, '')).toEqual(ANSWER);
});

test("fields come in the query's order from the first request on, though some are asynchronous", async () => {
  const server = await serveInProcess();
  const query =
    '{ namespace(name: "default") { history(from: "2030-01-01T00:00:00Z") { at } name } apiKeys { id } get(key: "k") }';
  const { data } = await server.send(query);
  expect([Object.keys(data), Object.keys(data.namespace)]).toEqual([
    ['namespace', 'apiKeys', 'get'],
    ['history', 'name'],
  ]);
});
