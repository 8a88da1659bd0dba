import { expect, test } from 'vitest';
import { codesOf } from '../../../test/support/http';
import { serveInProcess } from './support/in-process';

const SET = 'mutation ($value: String!) { set(key: "k", value: $value, encoding: BASE64) }';
const bytesOf = (length: number) => Buffer.from(Array.from({ length }, (_, n) => 255 - (n % 251)));

test.each([0, 1, 2, 3, 24_575, 24_576, 24_577, 300_000])('%i bytes come back as they were', async (length) => {
  const server = await serveInProcess();
  const value = bytesOf(length).toString('base64');
  await server.send(SET, { value });
  const { data } = await server.send(`{
    get(key: "k", encoding: BASE64)
    getMany(keys: ["k", "none"], encoding: BASE64)
    entry(key: "k", encoding: BASE64) { value }
  }`);
  expect(data).toEqual({ get: value, getMany: [value, null], entry: { value } });
});

test('maxEntrySize counts the bytes, and not their base64', async () => {
  const server = await serveInProcess();
  await server.send('mutation { configureNamespace(name: "default", config: { maxEntrySize: 3000 }) { id } }');
  const set = async (length: number) => codesOf(await server.send(SET, { value: bytesOf(length).toString('base64') }));
  expect([await set(3000), await set(3001)]).toEqual([undefined, ['TOO_LARGE']]);
});

test.each(['//79/A==', '//79/A', '__79_A', '//79\r\n/A==\n', ' //79/A== '])('%j is base64', async (value) => {
  const server = await serveInProcess();
  await server.send(SET, { value });
  expect((await server.send('{ get(key: "k", encoding: BASE64) }')).data.get).toBe('//79/A==');
});

test.each(['data:image/png;base64,AAAA', 'AAAAA', 'AA==AA==', 'AA A', 'é'])('%j is refused', async (value) => {
  const server = await serveInProcess();
  const answer = await server.send(SET, { value });
  expect([codesOf(answer), answer.errors?.[0].message]).toEqual([['BAD_USER_INPUT'], expect.stringMatching(/base64/)]);
  expect((await server.send('{ exists(key: "k") }')).data.exists).toBe(false);
});

test.each([4, 300_000])('%i bytes that are not UTF-8 cannot be read as text, and stay', async (length) => {
  const server = await serveInProcess();
  await server.send(SET, { value: bytesOf(length).toString('base64') });
  server.store.set('text', 'é');
  const { data, errors } = await server.send(`mutation {
    get(key: "k") getMany(keys: ["k", "text"]) getdel(key: "k") exists(key: "k") text: get(key: "text", encoding: BASE64)
  }`);
  expect(data).toEqual({ get: null, getMany: [null, 'é'], getdel: null, exists: true, text: 'w6k=' });
  expect(errors?.map(({ path }) => path)).toEqual([['get'], ['getMany', 0], ['getdel']]);
  for (const { message } of errors ?? []) expect(message).toContain('encoding: BASE64');
});

test("a client's cache cannot mix an entry's text with its base64", async () => {
  const server = await serveInProcess();
  const { data } = await server.send(
    '{ text: entry(key: "k") { id } bytes: entry(key: "k", encoding: BASE64) { id } }',
  );
  expect(data.text.id).toBe('default:k');
  expect(data.bytes.id).not.toBe(data.text.id);
});
